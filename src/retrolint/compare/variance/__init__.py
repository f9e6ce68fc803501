"""Splits the spread of repeated runs into its causes."""
