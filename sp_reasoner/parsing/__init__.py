"""Parsing: a weighted chart proposes alignments where Old is a grammar."""
