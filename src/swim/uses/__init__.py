"""The jobs that people want simulated essays for."""
