"""A run's stops and slowdowns, from the gate's status."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from fieldbot_core.causes import Cause, Reason
from fieldbot_core.explanations import described
from fieldbot_nav.safety.gate import State, Status


class GateLog:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self.status = Status(State.DISENGAGED)
        self.judge: Callable[[Reason], dict[str, Any]] = lambda _: {}
        """What else there is to say about a stop."""
        self.stops: list[dict[str, Any]] = []
        self._slowdowns: list[dict[str, Any]] = []
        self._refusals: dict[tuple[str, str], dict[str, Any]] = {}
        self._seconds: Counter[bool] = Counter()
        """By whether it was engaged."""
        self._counted_s: float | None = None
        self._occupations = 0
        self._has_heard = self._has_engaged = self._closed = False

    @property
    def is_ready(self) -> bool:
        return self._has_heard and not (self.status.state.may_move or self.is_held) and self.status.refusal is None

    @property
    def is_held(self) -> bool:
        """By someone at the cab page, who is also the one to engage again."""
        return self.status.reason is not None and self.status.reason.cause in (Cause.CAB_STOP, Cause.CAB_LOST)

    def add(self, status: Status) -> None:
        if self._closed:
            return
        self.count_time()
        last, self.status, self._has_heard = self.status, status, True
        self._has_engaged |= status.state.may_move
        self._occupations += status.occupied and not last.occupied
        if status.reason is None:
            return
        entry = {"stamp_s": round(self._clock(), 3)} | described(status.reason)
        if status.state is State.STOPPED and last.state is not State.STOPPED:
            self.stops.append(entry | self.judge(status.reason))
        elif status.state is State.SLOWED and not (last.state is State.SLOWED and _is_alike(last, status)):
            self._slowdowns.append(entry)

    def count_time(self) -> None:
        """A jump of the clock counts as a second at most."""
        now_s = self._clock()
        elapsed_s = 0 if self._counted_s is None else min(max(now_s - self._counted_s, 0), 1)
        self._counted_s = now_s
        self._seconds[self.status.state.may_move] += elapsed_s  # type: ignore[assignment]
        if refusal := self.status.refusal:
            key = refusal.cause.value, refusal.source
            if key not in self._refusals:
                self._refusals[key] = described(refusal) | {"seconds": 0.0}
            self._refusals[key]["seconds"] += elapsed_s

    def count_refusal_as_stop(self) -> None:
        """If it has never engaged."""
        if not self._has_engaged and (refusal := self.status.refusal):
            entry = {"stamp_s": round(self._clock(), 3)} | described(refusal) | self.judge(refusal)
            self.stops.append(entry | {"reason": f"never set off: {entry['reason']}", "needed": False})

    def close(self) -> None:
        self._closed = True

    def figures(self, has_people: bool) -> dict[str, Any]:
        refusals = sorted(self._refusals.values(), key=lambda each: -each["seconds"])
        return {
            "engaged_share": round(self._seconds[True] / (self._seconds.total() or 1), 4),
            "stops": self.stops,
            "slowdowns": self._slowdowns,
            "refusals": [each | {"seconds": round(each["seconds"], 2)} for each in refusals],
        } | ({"people_stops": self._occupations} if has_people else {})


def _is_alike(first: Status, second: Status) -> bool:
    return bool(first.reason and second.reason and first.reason.cause is second.reason.cause)
