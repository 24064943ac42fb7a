"""Classical inference: joint tables, Bayesian networks and naive Bayes."""
