"""Checks of the programs behind an answer. They are parsed, never run."""
