"""From unbroken lines to words, by minimum description length."""
