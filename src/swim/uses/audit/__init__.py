"""Test an essay grader on simulated essays."""
