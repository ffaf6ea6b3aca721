"""Where the machine was when a picture was taken."""

import bisect
import math
from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from fieldbot_core.errors import InputError, OdometryJumpError
from fieldbot_core.values import Floats

HISTORY_S = 5.0
MAX_POSES = 5000
MAX_GAP_S = 0.5
"""Odometry messages further apart are not interpolated."""
MAX_EXTRAPOLATION_S = 0.15
_MAX_SPEED_M_S = 6.0
_LEAP_M, _LEAP_RAD = 0.15, 0.1


@dataclass(frozen=True)
class Pose:
    """`base_link` in `odom`, and how it is moving."""

    stamp_s: float
    x_m: float = 0.0
    y_m: float = 0.0
    yaw_rad: float = 0.0
    speed_m_s: float = 0.0
    yaw_rate_rad_s: float = 0.0
    roll_rad: float = 0.0
    pitch_rad: float = 0.0
    """Both are zero in odometry that keeps to the plane. Points are placed without them."""

    def to_odom(self, points: Floats) -> Floats:
        return np.asarray(points @ self._odom_from_base.T + (self.x_m, self.y_m))

    def to_base(self, points: Floats) -> Floats:
        return np.asarray((points - np.array([self.x_m, self.y_m])) @ self._odom_from_base)

    def after(self, duration_s: float) -> "Pose":
        """The pose if speed and yaw rate stay as they are."""
        turn = self.yaw_rate_rad_s * duration_s
        chord = self.speed_m_s * duration_s * float(np.sinc(turn / math.tau))
        direction = self.yaw_rad + turn / 2
        x_m, y_m = self.x_m + chord * math.cos(direction), self.y_m + chord * math.sin(direction)
        unchanged = self.speed_m_s, self.yaw_rate_rad_s, self.roll_rad, self.pitch_rad
        return Pose(self.stamp_s + duration_s, x_m, y_m, self.yaw_rad + turn, *unchanged)

    @property
    def _odom_from_base(self) -> Floats:
        cos, sin = math.cos(self.yaw_rad), math.sin(self.yaw_rad)
        return np.array([[cos, -sin], [sin, cos]])


def turn_between(start: Pose, end: Pose) -> float:
    return math.remainder(end.yaw_rad - start.yaw_rad, math.tau)


def _with_motion(last: Pose, pose: Pose) -> Pose:
    """Some odometry leaves its twist at zero."""
    elapsed_s = pose.stamp_s - last.stamp_s
    speed = float(last.to_base(np.array([pose.x_m, pose.y_m]))[0]) / elapsed_s
    if elapsed_s > MAX_GAP_S:
        return pose
    return replace(pose, speed_m_s=speed, yaw_rate_rad_s=turn_between(last, pose) / elapsed_s)


def _leaps(last: Pose, pose: Pose) -> bool:
    """It is further from the last pose than any motion since then explains."""
    elapsed_s = pose.stamp_s - last.stamp_s
    speed = max(abs(last.speed_m_s), abs(pose.speed_m_s)) or _MAX_SPEED_M_S
    turn_rate = max(abs(last.yaw_rate_rad_s), abs(pose.yaw_rate_rad_s))
    return elapsed_s <= MAX_GAP_S and (
        math.hypot(pose.x_m - last.x_m, pose.y_m - last.y_m) > _LEAP_M + (1.5 * speed + 1) * elapsed_s
        or abs(turn_between(last, pose)) > _LEAP_RAD + (1.5 * turn_rate + 1) * elapsed_s
    )


class PoseHistory:
    """The last seconds of odometry."""

    def __init__(self) -> None:
        self._poses: deque[Pose] = deque(maxlen=MAX_POSES)

    @property
    def latest(self) -> Pose | None:
        return self._poses[-1] if self._poses else None

    def add(self, pose: Pose) -> None:
        if not all(map(math.isfinite, vars(pose).values())):
            raise InputError("odometry holds a value that is not a finite number")
        if self._poses and pose.stamp_s <= self._poses[-1].stamp_s:
            if self._poses[-1].stamp_s - pose.stamp_s < MAX_GAP_S:
                return
            self._poses.clear()  # The clock went back, as when a bag loops.
        if self._poses and _leaps(self._poses[-1], pose):
            self._poses = deque([pose], MAX_POSES)
            raise OdometryJumpError("odometry jumped")
        if self._poses and not (pose.speed_m_s or pose.yaw_rate_rad_s):
            pose = _with_motion(self._poses[-1], pose)
        self._poses.append(pose)
        while pose.stamp_s - self._poses[0].stamp_s > HISTORY_S:
            self._poses.popleft()

    def at(self, stamp_s: float) -> Pose | None:
        """The pose at that time, or None if odometry does not cover it."""
        index = bisect.bisect_right(self._poses, stamp_s, key=lambda pose: pose.stamp_s)
        if index == 0:
            return None
        before = self._poses[index - 1]
        elapsed_s = stamp_s - before.stamp_s
        if index == len(self._poses) or self._poses[index].stamp_s - before.stamp_s > MAX_GAP_S:
            return before.after(elapsed_s) if elapsed_s <= MAX_EXTRAPOLATION_S else None
        after = self._poses[index]
        share = elapsed_s / (after.stamp_s - before.stamp_s)
        blend = {name: value + share * (getattr(after, name) - value) for name, value in vars(before).items()}
        return Pose(**blend | {"stamp_s": stamp_s, "yaw_rad": before.yaw_rad + share * turn_between(before, after)})
