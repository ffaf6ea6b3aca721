"""The strips of ground that a camera or a tool passes over, as a cross-section every metre."""

import math
from collections.abc import Callable

import numpy as np

from fieldbot_core.poses import Pose, turn_between
from fieldbot_core.values import Floats
from fieldbot_nav.pickup.looks import Extent

_STEP_M, _STEP_RAD = 1.0, math.radians(4)
_ROCKING_M = 0.1
"""Less than this is no change of direction."""
_LONGEST_STEP_M = 0.6
"""For a tool, which has no length."""


def is_far(then: Pose, now: Pose) -> bool:
    """Far enough for another point of a line."""
    return math.hypot(now.x_m - then.x_m, now.y_m - then.y_m) >= _STEP_M or abs(turn_between(then, now)) >= _STEP_RAD


class Swath:
    def __init__(self, mark: Callable[[bool, float, Floats], None]) -> None:
        """`mark` takes whether a strip begins, the time, and a cross-section's right and left end in `odom`."""
        self._mark = mark
        self._front: tuple[Pose, Extent] | None = None
        """The furthest that the strip has got."""
        self._marked: Pose | None = None
        self._forwards = True

    def sweep(self, pose: Pose, view: Extent) -> None:
        if self._front:
            ahead_m, aside_m = self._front[0].to_base(np.array([pose.x_m, pose.y_m])).tolist()
            goes_on = self._marked is not None and (ahead_m >= 0) == self._forwards
            if math.hypot(ahead_m, aside_m) > (view.front_m - view.rear_m or _LONGEST_STEP_M):
                self.end()
            elif not goes_on:
                if abs(ahead_m) < _ROCKING_M:
                    return
                self._begin(forwards=ahead_m > 0)
        self._front = pose, view
        if self._marked and is_far(self._marked, pose):
            self._cross_section(leading=True)

    def end(self) -> None:
        if self._front and not self._marked and self._front[1].front_m > self._front[1].rear_m:
            self._begin(forwards=True)
        if self._marked:
            self._cross_section(leading=True)
        self._front = self._marked = None

    def _begin(self, forwards: bool) -> None:
        if self._marked:
            self._cross_section(leading=True)
        self._forwards = forwards
        self._cross_section(leading=False)

    def _cross_section(self, leading: bool) -> None:
        assert self._front
        pose, view = self._front
        x_m = view.front_m if leading == self._forwards else view.rear_m
        self._mark(not leading, pose.stamp_s, pose.to_odom(np.array([[x_m, view.right_m], [x_m, view.left_m]])))
        self._marked = pose
