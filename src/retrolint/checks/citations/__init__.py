"""Checks of the sources that an answer cites."""
