"""Sources: bytes on disk into lines, documents and tables."""
