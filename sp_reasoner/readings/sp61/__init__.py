"""The paper's method: New is a fragment, and the figures are Wolff's shares."""
