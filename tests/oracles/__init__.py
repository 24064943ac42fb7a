"""Slow, obvious twins of the clever algorithms."""
