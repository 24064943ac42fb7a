"""The search under `message`: every explanation of New, packed so that all can be summed."""
