"""Rows whose fields have whatever names their author chose."""
