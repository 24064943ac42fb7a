"""The public calls: each loads its models, runs an engine and returns a result."""
