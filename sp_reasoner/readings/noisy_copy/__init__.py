"""Word lists: New is one entry, with edits."""
