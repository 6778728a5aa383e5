"""Medians of alternating runs."""

import statistics
import time
from typing import Callable

TimedFunction = Callable[[], float]
"""Runs its own setup, and returns the seconds of the measured part only."""


def measure_seconds(function: Callable[[], object]) -> float:
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def measure_medians(repeats: int, *timed_functions: TimedFunction) -> list[float]:
    """Returns each function's median. Runs are interleaved, so system load biases all equally."""
    rounds = [[function() for function in timed_functions] for _ in range(repeats)]
    return [statistics.median(seconds) for seconds in zip(*rounds)]
