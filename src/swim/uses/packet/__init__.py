"""Printable packets for training raters and for blind tests, and the marking of their sheets."""
