"""The `harness` pack: is the number measuring the model, or the harness?"""
