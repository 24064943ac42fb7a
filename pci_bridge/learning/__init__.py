"""What is learnt from a table: bins, patterns and a tree of parents."""
