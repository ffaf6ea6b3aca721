"""Whether one of the gate's inputs is valid, alive, fresh and on rate."""

from collections import deque
from dataclasses import dataclass

from fieldbot_core.causes import Cause, Reason
from fieldbot_core.settings import GateSettings
from fieldbot_core.stamps import wrong_clock

_RATE_WINDOW, _RATE_TOLERANCE = 6, 0.9


@dataclass(frozen=True)
class Source:
    """An input's name, and where to look when it falls silent."""

    name: str
    cameras: tuple[str, ...] = ()
    nodes: tuple[str, ...] = ()
    topics: tuple[str, ...] = ()


class Watchdog:
    def __init__(self, source: Source, settings: GateSettings) -> None:
        self._source, self._settings = source, settings
        self._fault: Reason | None = Reason(Cause.NO_INPUT, source.name)
        self._stamp_s: float | None = None
        self._arrivals_s: deque[float] = deque(maxlen=_RATE_WINDOW)

    def accept(self, stamp_s: float, now_s: float) -> None:
        """Only a new stamp is a sign of life, and only a new stamp ends a fault."""
        if stamp_s != self._stamp_s:
            self._stamp_s, self._fault = stamp_s, None
            self._arrivals_s.append(now_s)

    def refuse(self, reason: Reason) -> None:
        self._fault = reason

    def age_s(self, now_s: float) -> float:
        return now_s - (self._stamp_s or 0)

    def problem(self, now_s: float) -> Reason | None:
        if self._fault:
            return self._fault
        name, limits, arrivals = self._source.name, self._settings, self._arrivals_s
        if not 0 <= now_s - arrivals[-1] <= limits.max_silence_s:
            suspects = {kind: list(names) for kind, names in vars(self._source).items() if names and kind != "name"}
            return Reason(Cause.SILENT, name, {"limit_s": limits.max_silence_s} | suspects)
        if cause := wrong_clock(self._stamp_s or 0, now_s):
            return Reason(cause, name)
        if self.age_s(now_s) > limits.max_age_s:
            return Reason(Cause.STALE, name, {"limit_s": limits.max_age_s})
        gaps = len(arrivals) - 1
        if gaps > 1 and gaps < _RATE_TOLERANCE * limits.min_rate_hz * (arrivals[-1] - arrivals[0]):
            return Reason(Cause.LOW_RATE, name, {"limit_hz": limits.min_rate_hz})
        return None
