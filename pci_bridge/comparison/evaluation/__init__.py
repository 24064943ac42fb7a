"""The three methods, scored as classifiers of a table's rows."""
