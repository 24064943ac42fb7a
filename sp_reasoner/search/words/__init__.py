"""The word index: the entries of a list that are near to New."""
