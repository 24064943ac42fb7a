"""Probabilities, and how a result describes itself."""
