"""The simulated machine's motion, and what its odometry makes of it."""

import math
from collections import deque
from dataclasses import replace

import numpy as np

from fieldbot_core.poses import Pose
from fieldbot_core.settings import Settings
from fieldbot_core.values import Drive

_ACCEL_M_S2 = 1.5
_GRIP_M = 1.5
"""The soil's grip changes over about this distance."""
_SLIDE_PER_SLOPE = 0.2
"""Downhill, for each metre driven and each unit of the slope's tangent."""


class Vehicle:
    """Follows the commanded arc with a first-order lag, and brakes as late and as weakly as the settings allow.

    Odometry starts at zero. It counts the wheels' turns, so it knows nothing of slip, and its heading drifts.
    """

    def __init__(self, pose: Pose, settings: Settings, slope_rad: float = 0.0) -> None:
        sim = settings.sim
        self._braking_m_s2 = sim.braking_m_s2 or settings.vehicle.body.braking_m_s2
        self._reaction_s = settings.zones.reaction_s if sim.reaction_s is None else sim.reaction_s
        self._commands: deque[tuple[float, float]] = deque()
        """The time and speed of those within the reaction time."""
        self.pose, self.odometry = pose, Pose(pose.stamp_s)
        self._sim, self._slide = sim, -_SLIDE_PER_SLOPE * math.tan(slope_rad)
        self._rng = np.random.default_rng([sim.seed, 4])
        self._grip = np.zeros(2)
        self._curvature_per_m = self.driven_m = 0.0

    def step(self, command: Drive, elapsed_s: float) -> None:
        sim, speed = self._sim, self.odometry.speed_m_s
        self._curvature_per_m += (command.curvature_per_m - self._curvature_per_m) * (
            1 - math.exp(-elapsed_s / sim.steering_lag_s)
        )
        self._commands.append((self.pose.stamp_s, command.speed_m_s))
        while self._commands[0][0] < self.pose.stamp_s - self._reaction_s - 1e-6:
            self._commands.popleft()
        way = math.copysign(1, speed or command.speed_m_s)
        pace = abs(speed)
        wanted = max(way * command.speed_m_s, min(pace, max(way * earlier for _, earlier in self._commands)), 0)
        speed = way * min(max(wanted, pace - self._braking_m_s2 * elapsed_s), pace + _ACCEL_M_S2 * elapsed_s) + 0.0
        kept = math.exp(-abs(speed) * elapsed_s / _GRIP_M)
        self._grip = kept * self._grip + math.sqrt(1 - kept**2) * self._rng.standard_normal(2)
        along, aside = (sim.slip * (self._grip / 2 + (1, 0))).tolist()
        true_speed = speed * (1 - along)
        pose = replace(self.pose, speed_m_s=true_speed, yaw_rate_rad_s=true_speed * self._curvature_per_m)
        x_m, y_m = pose.after(elapsed_s).to_odom(np.array([0, aside * true_speed * elapsed_s])).tolist()
        self.pose = replace(pose.after(elapsed_s), x_m=x_m, y_m=y_m + self._slide * abs(true_speed) * elapsed_s)
        self.driven_m += abs(true_speed) * elapsed_s
        yaw_rate = pose.yaw_rate_rad_s + math.radians(sim.drift_deg_m) * speed
        self.odometry = replace(self.odometry, speed_m_s=speed, yaw_rate_rad_s=yaw_rate).after(elapsed_s)
