"""What `benchmarks.pages` times. Each part yields what was waited for, and for how many seconds."""

from collections.abc import Callable
from time import perf_counter

Timing = tuple[str, float]
LONGEST_WAIT = 3600


def seconds_for(action: Callable[[], object]) -> float:
    """Return how many seconds an action takes."""
    began = perf_counter()
    action()
    return perf_counter() - began
