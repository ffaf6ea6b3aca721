"""Where a machine with no field's file has worked since the start: its working width along its track."""

import math
from array import array

import numpy as np

from fieldbot_core.poses import Pose
from fieldbot_core.position import Anchor
from fieldbot_core.values import Floats

_STEP_M, _JUMP_M = 0.5, 3.0


class Trail:
    def __init__(self, width_m: float) -> None:
        self._ends = np.array([[0, -width_m / 2], [0, width_m / 2]])
        self._last: Pose | None = None
        self._anchor: Anchor | None = None
        self._corners = array("d")
        """In `map` once there is an anchor, and until then in `odom`."""

    def add_pose(self, pose: Pose, is_working: bool, anchor: Anchor | None) -> None:
        if anchor and self._anchor is None:
            self._corners = array("d", anchor.to_map(self.quadrilaterals(0)).ravel())
        elif anchor and self._anchor and anchor.origin != self._anchor.origin:
            self.clear()
        self._anchor, last = anchor, self._last
        step_m = math.hypot(pose.x_m - last.x_m, pose.y_m - last.y_m) if last else math.inf
        if last and _STEP_M <= step_m <= _JUMP_M:
            corners = np.vstack([last.to_odom(self._ends), pose.to_odom(self._ends)])
            self._corners += array("d", (anchor.to_map(corners) if anchor else corners).ravel())
        if step_m >= _STEP_M or not is_working:
            self._last = pose if is_working else None

    def quadrilaterals(self, first: int) -> Floats:
        return np.array(self._corners[8 * first :]).reshape(-1, 4, 2)

    def clear(self) -> None:
        self._corners = array("d")
