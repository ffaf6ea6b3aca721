"""Decides whether anything may move."""

import math
from collections.abc import Sequence

from fieldbot_core.settings import Settings
from fieldbot_core.values import Drive, Halt
from fieldbot_nav.safety.limits import limited

NAVIGATION, PICKUP = "navigation", "pickup"
DISENGAGED = "not engaged"
FUTURE_S = 0.1
"""How far a stamp may lie ahead of the gate's clock."""


class SafetyGate:
    """Passes motion on while it is engaged and every source is fresh. Any stop lasts until the next `engage`."""

    def __init__(self, settings: Settings, sources: Sequence[str]) -> None:
        """Navigation gives speed and curvature; the speed of any other source is an upper limit."""
        self._settings = settings
        self._requests: dict[str, Drive | Halt] = {source: Halt(f"nothing from {source} yet") for source in sources}
        self._last = Drive(0.0)
        self.stop_reason: str | None = DISENGAGED

    @property
    def engaged(self) -> bool:
        return self.stop_reason is None

    def request(self, source: str, request: Drive | Halt) -> None:
        if isinstance(request, Drive) and not all(map(math.isfinite, vars(request).values())):
            request = Halt(f"{source} sent a value that is not a finite number")
        self._requests[source] = request
        if isinstance(request, Halt) and self.engaged:
            self.stop_reason = request.reason

    def engage(self, now_s: float) -> str | None:
        """Returns the reason for a refusal: engaging early would let the machine set off unannounced."""
        obstacle = self.obstacle(now_s)
        if obstacle is None and not self.engaged:
            self.stop_reason, self._last = None, Drive(now_s)
        return obstacle

    def disengage(self, reason: str = DISENGAGED) -> None:
        self.stop_reason = reason

    def obstacle(self, now_s: float) -> str | None:
        """What forbids motion now."""
        for source, request in self._requests.items():
            if isinstance(request, Halt):
                return request.reason
            if now_s - request.stamp_s > self._settings.gate.max_age_s:
                return f"{source} is stale: its last picture is over {self._settings.gate.max_age_s} s old"
            if request.stamp_s - now_s > FUTURE_S:
                return f"{source} has stamps from the future; check the clocks and use_sim_time"
        return None

    def permits(self, now_s: float) -> bool:
        if self.engaged:
            self.stop_reason = self.obstacle(now_s)
        return self.engaged

    def command(self, now_s: float) -> Drive:
        """What the wheels get."""
        steered = self._requests.get(NAVIGATION)
        if not self.permits(now_s) or not isinstance(steered, Drive):
            return Drive(now_s)
        speeds = [request.speed_m_s for request in self._requests.values() if isinstance(request, Drive)]
        wanted = Drive(now_s, min(self._settings.steering.speed_m_s, *speeds), steered.curvature_per_m)
        elapsed_s = min(max(now_s - self._last.stamp_s, 0), self._settings.gate.max_age_s)
        self._last = limited(wanted, self._last, elapsed_s, self._settings.vehicle)
        return self._last
