"""Reasoning by multiple alignment, after Wolff (1999)."""
