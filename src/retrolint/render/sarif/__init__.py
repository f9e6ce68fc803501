"""Reports for code scanning."""
