"""Files in, exchanges out."""
