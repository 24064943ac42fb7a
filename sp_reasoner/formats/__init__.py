"""Readers and writers: text to corpora, and back."""
