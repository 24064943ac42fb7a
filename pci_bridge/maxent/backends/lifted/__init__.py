"""Lifted counting: sums over worlds that never list the individuals."""
