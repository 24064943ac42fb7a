"""Text to knowledge bases, networks, tables and scenarios, and back."""
