"""Words and grammars, learnt from raw sequences by compression."""
