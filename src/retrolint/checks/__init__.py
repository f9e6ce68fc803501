"""Rule packs, and the kinds of check behind them."""
