"""The stated limits. Anything past one is refused before the work starts."""

from sp_reasoner.base.errors import Place, TooLarge

MAX_FILE_BYTES = 200_000_000
MAX_NEW_SYMBOLS = 10_000
MAX_NESTING = 200
MEMORY_GB = 4.0


def fits_memory(estimate_bytes: float, memory_gb: float) -> bool:
    """Whether an estimate, which may be a huge integer, is within the budget."""
    return estimate_bytes <= memory_gb * 1e9


def require_memory(
    estimate_bytes: float, memory_gb: float, work: str, hint: str = "", place: Place | None = None
) -> None:
    """Refuse `work` if its estimate passes the memory budget."""
    if not fits_memory(estimate_bytes, memory_gb):
        needed = f"about {estimate_bytes / 1e9:.3g}" if estimate_bytes < 1e300 else "over 1e+291"
        problem = f"too large: {work} needs {needed} GB, and the budget is {memory_gb:g} GB"
        raise TooLarge(problem, hint or "raise the budget with --memory", place)
