"""Where the pass lies in `map`. Rows that are followed under RTK fix its line, which then serves where they end."""

import math
from collections import deque
from dataclasses import replace

import numpy as np

from fieldbot_core.poses import Pose, turn_between
from fieldbot_core.position import Anchor
from fieldbot_core.values import Floats
from fieldbot_nav.field.frames import out_of, place, within

_RTK_M, _FRESH_S = 0.06, 1.0
_MARKS, _MARK_EVERY_M, _MARK_SD_M = 100, 1.0, 0.015
_ROUGH_RAD, _GIVEN_RAD = 0.03, 0.0001
_BLEND = 0.1
_SAVED_LENGTH_M = 100.0


class Survey:
    def __init__(self) -> None:
        self.anchor: Anchor | None = None
        self.line: Pose | None = None
        """The pass's frame, in `map`."""
        self._direction_sd_rad = _ROUGH_RAD
        self._marks: deque[Floats] = deque(maxlen=_MARKS)
        """Points of this pass's line."""
        self._marked_x_m = 0.0

    def add_anchor(self, anchor: Anchor) -> None:
        if self.anchor and self.anchor.origin != anchor.origin:
            self.forget()
        self.anchor = anchor

    def forget(self) -> None:
        self.line = None
        self._marks.clear()

    def in_map(self, odometry: Pose, within_m: float = _RTK_M) -> Pose | None:
        """The machine, if GNSS places it that well."""
        anchor = self.anchor
        if anchor is None or abs(anchor.stamp_s - odometry.stamp_s) > _FRESH_S:
            return None
        return anchor.pose_in_map(odometry) if anchor.has_heading and anchor.accuracy_m <= within_m else None

    def locate(self, odometry: Pose) -> Pose | None:
        """The machine in the pass's frame, by RTK."""
        machine = self.in_map(odometry)
        return within(self.line, machine) if self.line and machine else None

    def doubt_m(self, x_m: float) -> float:
        """How far the surveyed line may lie from the true one there."""
        return self._direction_sd_rad * abs(x_m - self._marked_x_m) if self.line else math.inf

    def add_row(self, pose: Pose, odometry: Pose) -> None:
        """`pose` is in the pass's frame, as the rows show it."""
        if (machine := self.in_map(odometry)) is None:
            return
        mark = out_of(machine, within(pose, place(pose.x_m)))
        point = np.array([mark.x_m, mark.y_m])
        if self.line is None or abs(turn_between(self.line, mark)) > 4 * _ROUGH_RAD:
            self.line, self._direction_sd_rad = mark, _ROUGH_RAD
        # One picture and one fix move the line only a little, unless it has been out of sight.
        lag_m = (1 - _BLEND) * within(self.line, mark).y_m * (abs(pose.x_m - self._marked_x_m) < _MARK_EVERY_M)
        if not self._marks or math.dist(point, self._marks[-1]) >= _MARK_EVERY_M:
            self._marks.append(point)
        direction = self._direction(self.line.yaw_rad)
        self.line, self._marked_x_m = out_of(replace(mark, yaw_rad=direction), place(-pose.x_m, -lag_m)), pose.x_m

    def catch_up(self, pose: Pose, sd_m: float, odometry: Pose) -> None:
        """RTK is back. If the rows were left only just now, odometry knows this pass's line better than the survey."""
        if self._marks and sd_m < min(_RTK_M, self.doubt_m(pose.x_m) / 1.5):
            self.add_row(pose, odometry)

    def lay_out(self, odometry: Pose, bearing_deg: float) -> None:
        """A line through the machine along a compass bearing, whichever way it faces."""
        if machine := self.in_map(odometry):
            turn = math.remainder(math.radians(90 - bearing_deg) - machine.yaw_rad, math.pi)
            self.line, self._direction_sd_rad = replace(machine, yaw_rad=machine.yaw_rad + turn), _GIVEN_RAD

    def move_frame(self, frame: Pose) -> None:
        self.line = self.line and out_of(self.line, frame)
        self._marked_x_m = within(frame, place(self._marked_x_m)).x_m
        self._marks.clear()

    def saved(self) -> list[float] | None:
        """Longitude and latitude of two points of the line, and its direction's standard deviation."""
        if self.line is None or self.anchor is None:
            return None
        points = self.line.to_odom(np.array([[0, 0], [_SAVED_LENGTH_M, 0]]))
        return [*self.anchor.origin.to_globe(points).ravel().tolist(), self._direction_sd_rad, self._marked_x_m]

    def restore(self, saved: list[float]) -> None:
        assert self.anchor
        start, end = self.anchor.origin.from_globe(np.reshape(saved[:4], (2, 2)))
        self.line = place(float(start[0]), float(start[1]), math.atan2(*(end - start)[::-1]))
        self._direction_sd_rad, self._marked_x_m = saved[4:]
        self._marks.clear()

    def _direction(self, known_rad: float) -> float:
        """That of the marks, if it is surer than the known one, or contradicts it. Marks that bend make it unsure."""
        if len(self._marks) < 4:
            return known_rad
        x_m, y_m = place(yaw_rad=known_rad).to_base(np.array(self._marks) - np.mean(self._marks, axis=0)).T
        slope = float(x_m @ y_m / (x_m @ x_m))
        bend_m = math.sqrt(max(np.var(y_m - slope * x_m) - (1.5 * _MARK_SD_M) ** 2, 0))
        # Through an arc, the straight line misses the direction at its end by 13 times the scatter over the length.
        sd_rad = float(2 * _MARK_SD_M + 13 * bend_m) / float(np.ptp(x_m))
        if sd_rad > self._direction_sd_rad and abs(slope) < 3 * sd_rad and not bend_m:
            return known_rad
        self._direction_sd_rad = sd_rad
        return known_rad + math.atan(slope)
