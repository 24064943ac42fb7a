"""Discrete factors and the junction tree, shared by maximum entropy and Bayesian networks."""
