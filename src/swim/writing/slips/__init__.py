"""Slip: put back the errors that a language model smooths away."""
