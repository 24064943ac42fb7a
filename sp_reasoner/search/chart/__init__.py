"""A weighted chart, which proposes parses where patterns are the rules of a grammar."""
