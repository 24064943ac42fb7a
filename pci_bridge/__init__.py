"""Maximum entropy, Bayesian inference, and their comparison with SP."""
