"""Sources: bytes on disk into lines, documents and tables, with no regard to what they mean."""
