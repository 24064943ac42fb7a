"""From sentences to a grammar, by minimum description length."""
