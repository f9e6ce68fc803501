"""Wire dialects: what a request or a response says, whichever container it was kept in."""
