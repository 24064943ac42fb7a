"""Pattern files: New is a fragment of one occasion, and a frequency counts occasions."""
