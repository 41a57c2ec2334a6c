"""`swim serve`: a page and a JSON API for this machine alone."""

DEFAULT_PORT = 8642
