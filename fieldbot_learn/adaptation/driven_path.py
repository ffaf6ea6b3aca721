"""The line that the machine went on to drive, as seen from where it once stood."""

import math
from dataclasses import dataclass

import numpy as np

from fieldbot_core.poses import Pose
from fieldbot_core.values import Floats

_STEP_M = 0.1
_BEHIND_M, _AHEAD_M = 6.0, 14.0
"""A curve through this much of the path evens out a driver's weaving."""
_TURN_M, _TURN_RAD = 2.0, math.radians(12)
"""No row bends by that much over that distance."""
_HEADLAND_M = 3.0
"""The rows may have ended this far before a turn begins."""


@dataclass(frozen=True)
class Course:
    """In `base_link`."""

    coefficients: Floats
    reach_m: float
    """It is known to run along the rows up to this far ahead."""

    def y_at(self, x_m: Floats) -> Floats:
        return np.asarray(np.polyval(self.coefficients, x_m))


class Leg:
    """A forward drive without a gap or a jump in its odometry."""

    def __init__(self, start: Pose) -> None:
        self._poses, self._driven_m = [start], [0.0]
        self._turned_at_m = math.inf

    @property
    def length_m(self) -> float:
        return self._driven_m[-1]

    def extend(self, pose: Pose) -> bool:
        """False if the machine has backed up or turned on the spot, which ends the leg."""
        ahead_m, left_m = self._poses[-1].to_base(np.array([pose.x_m, pose.y_m])).tolist()
        if math.hypot(ahead_m, left_m) < _STEP_M:
            return True
        if ahead_m < abs(left_m):
            self._turned_at_m = self.length_m
            return False
        self._poses.append(pose)
        self._driven_m.append(self.length_m + ahead_m)
        return True

    def course(self, pose: Pose, driven_m: float) -> Course | None:
        """From that pose, that far along the leg. None in a turn, and just before one."""
        first, last = np.searchsorted(self._driven_m, (driven_m - _BEHIND_M, driven_m + _AHEAD_M + _HEADLAND_M))
        along_m, poses = np.array(self._driven_m[first:last]) - driven_m, self._poses[first:last]
        yaw = np.unwrap([each.yaw_rad for each in poses])
        before, after = (np.interp(along_m + side * _TURN_M / 2, along_m, yaw) for side in (-1, 1))
        turns_m = np.append(along_m[np.abs(after - before) > _TURN_RAD], self._turned_at_m - driven_m)
        start_m = turns_m[turns_m < 0].max(initial=-math.inf)
        reach_m = min(turns_m[turns_m >= 0].min(initial=math.inf) - _HEADLAND_M, along_m[-1], _AHEAD_M)
        points = pose.to_base(np.array([(each.x_m, each.y_m) for each in poses]))
        points = points[(along_m > start_m) & (along_m <= reach_m)]
        if reach_m < _TURN_M or len(points) < 4:
            return None
        return Course(np.polyfit(points[:, 0], points[:, 1], 2), float(points[-1, 0]))
