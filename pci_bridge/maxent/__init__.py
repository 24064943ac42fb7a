"""Maximum entropy: one fitter, over a junction tree or a lifted counter."""
