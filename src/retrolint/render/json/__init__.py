"""Results as JSON. `docs/output.md` describes the fields."""
