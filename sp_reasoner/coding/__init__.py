"""From an alignment to bits."""
