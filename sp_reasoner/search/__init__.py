"""From New to alignments."""
