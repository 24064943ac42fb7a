"""Wolff's staged search, which adds one row at a time."""
