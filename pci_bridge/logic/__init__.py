"""The logic PCI: signatures, formulas, conditionals and their instances."""
