"""The simulated machine's motion."""

import math
from dataclasses import replace

from fieldbot_core.poses import Pose
from fieldbot_core.values import Drive

_ACCEL_M_S2, _BRAKING_M_S2 = 1.5, 3.0


class Vehicle:
    """Follows the commanded arc with a first-order lag, and the commanded speed as fast as it can."""

    def __init__(self, pose: Pose, steering_lag_s: float) -> None:
        self.pose = pose
        self._lag_s = steering_lag_s
        self._curvature_per_m = 0.0

    def step(self, command: Drive, elapsed_s: float) -> None:
        self._curvature_per_m += (command.curvature_per_m - self._curvature_per_m) * (
            1 - math.exp(-elapsed_s / self._lag_s)
        )
        speed = self.pose.speed_m_s
        speed = min(max(command.speed_m_s, speed - _BRAKING_M_S2 * elapsed_s), speed + _ACCEL_M_S2 * elapsed_s)
        self.pose = replace(self.pose, speed_m_s=speed, yaw_rate_rad_s=speed * self._curvature_per_m).after(elapsed_s)
