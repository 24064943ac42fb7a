"""One question through SP, maximum entropy and Bayes: scenarios, translations and sweeps."""
