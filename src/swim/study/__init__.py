"""A whole study from one recipe: scorers, writers and arms on each fold, then the tables."""
