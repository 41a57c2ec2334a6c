"""Training writers."""
