"""Real, rated essays: importing, storing and splitting them."""
