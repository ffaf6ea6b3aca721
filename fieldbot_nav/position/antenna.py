"""Where the antenna is over the ground, on a machine that leans."""

import cmath
import math
from collections import deque

from fieldbot_core.poses import Pose, turn_between
from fieldbot_core.position import Tilt
from fieldbot_core.position_settings import GnssSettings
from fieldbot_nav.position.filter import CRAB_RAD, point

_USUAL_HEIGHT_M, _USUAL_TILT_RAD = 3.0, 0.05
_TILT_ERROR_RAD = 0.005
_STEEPEST_RAD = math.radians(45)
"""More comes from an IMU whose frame is wrong."""
_STILL_M, _STILL_RAD = 0.01, 0.005
_FRESH_S, _EVERY_S = 0.25, 0.02


class Antenna:
    def __init__(self, settings: GnssSettings) -> None:
        self._settings = settings
        self._tilts: deque[Tilt] = deque(maxlen=100)
        self.lacks_tilt = False
        self.lever = 0j
        """Over the ground from the rear axle, at the last fix."""
        self._last: tuple[Pose, complex] | None = None

    def add_tilt(self, tilt: Tilt) -> None:
        if is_measured(tilt) and not (self._tilts and 0 <= tilt.stamp_s - self._tilts[-1].stamp_s < _EVERY_S):
            self._tilts.append(tilt)

    def in_odom(self, pose: Pose) -> tuple[complex, float]:
        """And how unsure lean and crabbing leave that, in metres.

        At a standstill it stays put: the sensors' noise would pass for a drive that the fixes do not show.
        """
        own, tilt = self._settings, self._tilt(pose)
        self.lacks_tilt = bool(own.height_m) and tilt is None
        roll, pitch = (tilt.roll_rad, tilt.pitch_rad) if tilt else (0.0, 0.0)
        height_m = own.height_m or 0.0
        left_m = own.y_m * math.cos(roll) - height_m * math.sin(roll)
        ahead_m = own.x_m * math.cos(pitch) + (own.y_m * math.sin(roll) + height_m * math.cos(roll)) * math.sin(pitch)
        if own.height_m is None:
            unsure_m = _USUAL_HEIGHT_M * max(_USUAL_TILT_RAD, math.hypot(roll, pitch) / 2)
        else:
            unsure_m = height_m * (_TILT_ERROR_RAD if tilt else _USUAL_TILT_RAD)
        if self._last is None or _has_moved(self._last[0], pose):
            self.lever = complex(ahead_m, left_m)
            self._last = pose, point(pose) + self.lever * cmath.rect(1, pose.yaw_rad)
        return self._last[1], math.hypot(unsure_m, CRAB_RAD * own.x_m)

    def _tilt(self, pose: Pose) -> Tilt | None:
        nearest = min(self._tilts, key=lambda tilt: abs(tilt.stamp_s - pose.stamp_s), default=None)
        if nearest and abs(nearest.stamp_s - pose.stamp_s) <= _FRESH_S:
            return nearest
        own = Tilt(pose.stamp_s, pose.roll_rad, pose.pitch_rad)
        return own if is_measured(own) else None


def _has_moved(before: Pose, pose: Pose) -> bool:
    return abs(point(pose) - point(before)) > _STILL_M or abs(turn_between(before, pose)) > _STILL_RAD


def is_measured(tilt: Tilt) -> bool:
    """Odometry in the plane says that the machine is exactly level."""
    return 1e-9 < math.hypot(tilt.roll_rad, tilt.pitch_rad) < _STEEPEST_RAD
