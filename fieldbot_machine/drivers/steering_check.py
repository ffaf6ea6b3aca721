"""Whether the wheels do what the gate commands."""

import math
from collections import deque

from fieldbot_core.causes import Cause, Reason
from fieldbot_core.settings import Settings
from fieldbot_core.values import Drive
from fieldbot_nav.safety.gate import BASE
from fieldbot_nav.safety.limits import steering_angle

ROLLING_M_S = 0.1
"""Many bases do not turn their wheels while they stand."""
_GLITCH_S = 0.2


class SteeringCheck:
    """The wheel angle must lie near some angle that was due within the last `base.follow_s`."""

    def __init__(self, settings: Settings) -> None:
        self._base, self._vehicle = settings.base, settings.vehicle
        self.wanted_rad = 0.0
        self._due: deque[tuple[float, float]] = deque()
        """Times and angles: the commands, approached from where the wheels stood as fast as they can turn."""
        self._followed_s = -math.inf

    def add_command(self, drive: Drive) -> None:
        """A command to stand has no angle."""
        if drive.speed_m_s:
            self.wanted_rad = steering_angle(drive, self._vehicle)

    def rest(self) -> None:
        """While the gate is not engaged."""
        self.wanted_rad = 0.0
        self._due.clear()

    def problem(self, measured_rad: float, speed_m_s: float, now_s: float) -> Reason | None:
        if abs(speed_m_s) < ROLLING_M_S:
            self._due.clear()
            return None
        last_s, last_rad = self._due[-1] if self._due else (now_s, measured_rad)
        step = math.radians(self._vehicle.max_steer_rate_deg_s) * abs(now_s - last_s)
        self._due.append((now_s, min(max(self.wanted_rad, last_rad - step), last_rad + step)))
        while abs(now_s - self._due[0][0]) > self._base.follow_s:
            self._due.popleft()
        angles, slack = [angle for _, angle in self._due], math.radians(self._base.follow_deg)
        if min(angles) - slack <= measured_rad <= max(angles) + slack:
            self._followed_s = now_s
        if now_s - self._followed_s <= _GLITCH_S:
            return None
        return Reason(Cause.STEERING_STUCK, BASE, {"limit_deg": self._base.follow_deg})
