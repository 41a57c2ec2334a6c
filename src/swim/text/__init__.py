"""Measures and edits of plain text."""
