"""What a user may choose about sampling."""

from attrs import frozen


@frozen
class Sampling:
    """The seed fixes the answers, among however many `jobs` the chains are shared."""

    seed: int = 0
    jobs: int = 1
