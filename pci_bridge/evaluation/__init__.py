"""A table as conditionals, and the three methods scored on it."""
