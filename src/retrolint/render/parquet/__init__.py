"""Tables for data tools, with their types and their text as it is."""
