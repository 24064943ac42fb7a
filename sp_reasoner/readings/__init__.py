"""What an answer means: which alignments are legal, what they cost, and which of them count."""
