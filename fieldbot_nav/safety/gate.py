"""Decides whether anything may move."""

import math
from collections.abc import Sequence
from enum import Enum

from fieldbot_core.poses import Pose
from fieldbot_core.settings import Settings
from fieldbot_core.stamps import FUTURE_S
from fieldbot_core.values import Drive, Halt
from fieldbot_nav.safety.inputs import Input
from fieldbot_nav.safety.limits import limited
from fieldbot_nav.safety.zones import Outlook, Slow, Zones

NAVIGATION, PICKUP, PEOPLE, ODOMETRY, ESTOP = "navigation", "pickup", "people", "odometry", "estop"
SOURCE_OF = {"road": NAVIGATION, "film": PICKUP, "people": PEOPLE}
"""By stage: the input that its results become."""
_HINTS = {
    NAVIGATION: "check the front camera, and the nodes segmenter and navigation",
    PICKUP: "check the down camera, and the nodes film_detector and pickup",
    PEOPLE: "check the front camera and the node people_detector",
    ODOMETRY: "check the topic odom",
    ESTOP: "check the topic estop",
}
_NOT_ENGAGED = "not engaged"
_PRESSED, _TAKEN_OVER = "the emergency stop is pressed", "the operator has taken over"


class State(str, Enum):
    DISENGAGED = "disengaged"
    ENGAGED = "engaged"
    SLOWED = "slowed"
    STOPPED = "stopped"


class SafetyGate:
    """Passes motion on while it is engaged and every input is good. Any stop lasts until the next `engage`."""

    def __init__(self, settings: Settings, sources: Sequence[str]) -> None:
        """Navigation gives speed and curvature; the speed of any other request is an upper limit."""
        self._settings = settings
        names = [*sources, *[ESTOP] * settings.gate.estop_heartbeat]
        self.inputs = {name: Input(name, _HINTS[name], settings.gate) for name in names}
        self.state, self.reason = State.DISENGAGED, _NOT_ENGAGED
        self._zones = Zones(settings)
        self._requests: dict[str, Drive] = {}
        self._alarms: dict[str, tuple[str, float]] = {}
        self._pressed = self._taken_over = False
        self._measured_m_s = 0.0
        self._now_s = -math.inf
        self._last = Drive(0.0)

    @property
    def engaged(self) -> bool:
        return self.state in (State.ENGAGED, State.SLOWED)

    @property
    def stop_reason(self) -> str | None:
        return None if self.engaged else self.reason

    def receive(self, source: str, value: Drive | Pose | Outlook | Halt, now_s: float) -> None:
        self._note_time(now_s)
        if isinstance(value, Drive | Pose) and not all(map(math.isfinite, vars(value).values())):
            value = Halt(f"{source} sent a value that is not a finite number")
        if isinstance(value, Halt):
            self.inputs[source].refuse(value.reason)
            self.stop(value.reason)
            return
        if self.engaged and (problem := self.inputs[source].problem(now_s)):
            self.stop(problem)  # A gap counts even if it ends before the next command is due.
        self.inputs[source].accept(value.stamp_s, now_s)
        if isinstance(value, Drive):
            self._requests[source] = value
        elif isinstance(value, Pose):
            self._measured_m_s = abs(value.speed_m_s)
        else:
            self._zones.add(value)

    def alarm(self, origin: str, reason: str, now_s: float) -> None:
        """A fault that is reported for as long as it lasts, such as a camera's."""
        self._alarms[origin] = reason, now_s
        self.stop(reason)

    def emergency_stop(self, pressed: bool, now_s: float) -> None:
        self._pressed = pressed
        if ESTOP in self.inputs:
            self.inputs[ESTOP].accept(now_s, now_s)
        if pressed:
            self.stop(_PRESSED)

    def override(self, active: bool) -> None:
        self._taken_over = active
        if active:
            self.disengage(_TAKEN_OVER)

    def engage(self, now_s: float) -> str | None:
        """Returns the reason for a refusal: engaging early would let the machine set off unannounced."""
        self.permits(now_s)
        obstacle = self.obstacle(now_s)
        if obstacle is None and not self.engaged:
            self.state, self.reason, self._last = State.ENGAGED, "", Drive(now_s)
        return obstacle

    def disengage(self, reason: str = _NOT_ENGAGED) -> None:
        self.state, self.reason = State.DISENGAGED, reason

    def stop(self, reason: str) -> None:
        """The first cause stays on show."""
        if self.engaged:
            self.state, self.reason = State.STOPPED, reason

    def obstacle(self, now_s: float) -> str | None:
        """What forbids motion now. Odometry comes first, because other inputs fail with it."""
        if self._pressed or self._taken_over:
            return _PRESSED if self._pressed else _TAKEN_OVER
        for reason, heard_s in self._alarms.values():
            if abs(now_s - heard_s) <= self._settings.gate.max_age_s:
                return reason
        for name in sorted(self.inputs, key=lambda name: name != ODOMETRY):
            if problem := self.inputs[name].problem(now_s):
                return problem
        verdict = self._verdict(now_s)
        return verdict.reason if isinstance(verdict, Halt) else None

    def permits(self, now_s: float) -> bool:
        self._note_time(now_s)
        if self.engaged and (obstacle := self.obstacle(now_s)):
            self.stop(obstacle)
        return self.engaged

    def command(self, now_s: float) -> Drive:
        """What the wheels get."""
        if not self.permits(now_s):
            self._last = Drive(now_s)
            return self._last
        speeds = [self._settings.steering.speed_m_s, *(request.speed_m_s for request in self._requests.values())]
        self.state, self.reason = State.ENGAGED, ""
        if isinstance(slow := self._verdict(now_s), Slow):
            self.state, self.reason = State.SLOWED, slow.reason
            speeds.append(slow.speed_m_s)
        if NAVIGATION not in self._requests:
            return Drive(now_s)
        wanted = Drive(now_s, min(speeds), self._requests[NAVIGATION].curvature_per_m)
        elapsed_s = min(max(now_s - self._last.stamp_s, 0), self._settings.gate.max_age_s)
        self._last = limited(wanted, self._last, elapsed_s, self._settings.vehicle)
        return self._last

    def _note_time(self, now_s: float) -> None:
        if now_s < self._now_s - FUTURE_S:
            self.stop("the clock jumped back")
        self._now_s = now_s

    def _verdict(self, now_s: float) -> Halt | Slow | None:
        """Odometry that wrongly reads zero must not shrink the zones."""
        return self._zones.verdict(max(self._measured_m_s, self._last.speed_m_s), now_s)
