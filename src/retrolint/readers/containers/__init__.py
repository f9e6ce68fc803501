"""Containers: where a kind of log keeps its calls. Each turns a parsed file into native records."""
