"""A linter for LLM runs that have already happened."""
