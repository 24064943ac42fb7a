"""What the maximum-entropy commands answer, and how each answer describes itself."""
