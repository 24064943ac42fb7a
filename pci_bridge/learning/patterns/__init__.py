"""A table as a few sparse patterns, chosen by description length."""
