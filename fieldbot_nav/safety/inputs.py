"""Whether one of the gate's inputs is valid, alive, fresh and on rate."""

from collections import deque

from fieldbot_core.settings import GateSettings
from fieldbot_core.stamps import wrong_clock

_RATE_WINDOW, _RATE_TOLERANCE = 6, 0.9


class Input:
    def __init__(self, name: str, hint: str, settings: GateSettings) -> None:
        """`hint` says where to look when it falls silent."""
        self._name, self._hint, self._settings = name, hint, settings
        self._fault: str | None = f"nothing from {name} yet"
        self._stamp_s: float | None = None
        self._arrivals_s: deque[float] = deque(maxlen=_RATE_WINDOW)

    def accept(self, stamp_s: float, now_s: float) -> None:
        """Only a new stamp is a sign of life, and only a new stamp ends a fault."""
        if stamp_s != self._stamp_s:
            self._stamp_s, self._fault = stamp_s, None
            self._arrivals_s.append(now_s)

    def refuse(self, reason: str) -> None:
        self._fault = reason

    def age_s(self, now_s: float) -> float:
        return now_s - (self._stamp_s or 0)

    def problem(self, now_s: float) -> str | None:
        if self._fault:
            return self._fault
        name, limits, arrivals, age_s = self._name, self._settings, self._arrivals_s, self.age_s(now_s)
        if not 0 <= now_s - arrivals[-1] <= limits.max_silence_s:
            return f"{name} is stale: nothing new for {limits.max_silence_s:g} s; {self._hint}"
        if clock := wrong_clock(self._stamp_s or 0, now_s):
            return f"{name} has {clock}"
        if age_s > limits.max_age_s:
            return f"{name} is stale: its newest stamp is over {limits.max_age_s:g} s old"
        if len(arrivals) > 2 and len(arrivals) - 1 < _RATE_TOLERANCE * limits.min_rate_hz * (
            arrivals[-1] - arrivals[0]
        ):
            return f"{name} is too slow: under {limits.min_rate_hz:g} Hz"
        return None
