"""Forced zeros, conflicts and bounds: what every model of the knowledge shares."""
