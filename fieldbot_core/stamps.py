"""Whether a stamp can be trusted, and which pictures to take by their stamps."""

import math

from fieldbot_core.causes import Cause

FUTURE_S = 0.1
"""How far a stamp may lie ahead of the clock."""
_OTHER_CLOCK_S = 30.0
STRAGGLER_S = 0.5
"""A stamp up to this much older than the last is a repeat or a straggler; beyond that, the clock has jumped."""


def wrong_clock(stamp_s: float, now_s: float) -> Cause | None:
    if stamp_s - now_s > FUTURE_S:
        return Cause.STAMPS_AHEAD
    if now_s - stamp_s > _OTHER_CLOCK_S:
        return Cause.STAMPS_OTHER_CLOCK if stamp_s else Cause.STAMPS_ZERO
    return None


def is_straggler(stamp_s: float, last_s: float | None) -> bool:
    return bool(stamp_s) and last_s is not None and 0 <= last_s - stamp_s < STRAGGLER_S


class Pace:
    """Chooses pictures by their stamps, so that replay takes the same ones as a node that keeps up."""

    def __init__(self, max_hz: float) -> None:
        self._period_s = 1 / max_hz
        self._due_s = -math.inf

    def takes(self, stamp_s: float) -> bool:
        """A picture may come a little early, since cameras jitter. A stamp that goes back starts afresh."""
        if not stamp_s or not self._due_s - 1.5 * self._period_s <= stamp_s < self._due_s - 0.3 * self._period_s:
            on_time = abs(stamp_s - self._due_s) < 0.5 * self._period_s
            self._due_s = (self._due_s if on_time else stamp_s) + self._period_s
            return True
        return False
