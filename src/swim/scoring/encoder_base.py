"""The pretrained encoder's name, for code that must not load torch to learn it."""

DEFAULT_BASE = "sentence-transformers/all-MiniLM-L6-v2"
