"""Kinds of check for users' own rules. `kind = "pattern"` picks the check in `pattern.py`."""
