"""Runs the readers, the store and the checks together."""
