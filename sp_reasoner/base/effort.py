"""A bound on a search that is the same on every machine."""

from attrs import define


@define
class Effort:
    """Steps of work done against those allowed, and whether anything was left untried."""

    allowed: float
    spent: int = 0
    dropped: bool = False

    def spend(self, steps: int) -> bool:
        """Pay for some work, or note that it is dropped because the allowance has run out."""
        if self.spent >= self.allowed:
            self.dropped = True
            return False
        self.spent += steps
        return True
