"""What people decided about findings, and the candidates that are left."""
