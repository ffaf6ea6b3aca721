"""Follows another localiser, such as robot_localization, for as long as the fixes bear it out.

tf says neither where its map lies on the globe nor how good it is. Both come from the comparison with our own estimate.
"""

import math
from dataclasses import replace

import numpy as np

from fieldbot_core.poses import turn_between
from fieldbot_core.position import Anchor, MapLink

_FRESH_S = 1.0
_MEMORY_S = 60.0
_AGREES = 2.0
"""In standard deviations."""
_DISTRUST_S = 10.0


class OtherLocaliser:
    def __init__(self) -> None:
        self.link: MapLink | None = None
        self.is_used = self.disagrees = False
        self._shift, self._weight = np.zeros(2), 0.0
        """From its map to ours."""
        self._stamp_s = self._disagreed_s = -math.inf

    def preferred(self, own: Anchor) -> Anchor:
        self.is_used = self.disagrees = False
        if self.link is None or abs(own.stamp_s - self.link.stamp_s) > _FRESH_S:
            return own
        other, machine = self.link.map_from_odom, np.array([own.machine_x_m, own.machine_y_m])
        apart = own.to_map(machine) - other.to_odom(machine)
        self._weight = self._weight * math.exp(-abs(own.stamp_s - self._stamp_s) / _MEMORY_S) + own.accuracy_m**-2
        self._shift += (apart - self._shift) * own.accuracy_m**-2 / self._weight
        self._stamp_s = own.stamp_s
        off_m, off_rad = float(np.linalg.norm(apart - self._shift)), abs(turn_between(own.map_from_odom, other))
        if not (off_m <= _AGREES * own.accuracy_m and off_rad <= _AGREES * own.heading_accuracy_rad):
            self._disagreed_s, self._weight = own.stamp_s, 0.0
        self.disagrees = abs(own.stamp_s - self._disagreed_s) < _DISTRUST_S
        self.is_used = not self.disagrees
        if self.disagrees:
            return own
        x_m, y_m = (self._shift + np.array([other.x_m, other.y_m])).tolist()
        return replace(
            own,
            map_from_odom=replace(own.map_from_odom, x_m=x_m, y_m=y_m, yaw_rad=other.yaw_rad),
            accuracy_m=math.hypot(own.accuracy_m, off_m),
            heading_accuracy_rad=math.hypot(own.heading_accuracy_rad, off_rad * own.has_heading),
        )
