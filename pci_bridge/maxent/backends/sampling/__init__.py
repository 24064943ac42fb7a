"""The backend that estimates its sums from Markov chains, where nothing exact fits."""
