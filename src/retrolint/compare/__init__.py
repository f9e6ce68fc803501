"""Statistics over whole runs: diff, variance and retrieval."""
