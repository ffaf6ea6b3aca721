"""Times calls side by side."""

import itertools
import time
from collections.abc import Callable

from fieldbot_core.values import Picture, Pixels
from fieldbot_perception.detector import Detector

Jobs = dict[str, tuple[Callable[[], object], int]]
"""By name: a call, and how often a turn makes it."""


def detection(detector: Detector, frames: list[Pixels]) -> Callable[[], object]:
    pictures = itertools.cycle([Picture(0, pixels) for pixels in frames])
    return lambda: detector.detect(next(pictures))


def times_ms(jobs: Jobs, rounds: int) -> dict[str, list[float]]:
    """They take turns, so that a busy moment falls on all. The first round only warms up."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for turn, (name, (job, calls)) in itertools.product(range(rounds + 1), jobs.items()):
        for _ in range(calls):
            start_s = time.perf_counter()
            job()
            if turn:
                times[name].append(1000 * (time.perf_counter() - start_s))
    return times
