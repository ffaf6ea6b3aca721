"""Drives along a planned path, forwards and in reverse."""

import math
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from fieldbot_core.poses import Pose
from fieldbot_core.settings import Settings
from fieldbot_core.values import Drive, Floats
from fieldbot_nav.field.frames import place, within
from fieldbot_nav.field.paths import CURVATURE, Arc, X, Y, trace
from fieldbot_nav.lanes.steering import ARRIVED_M, speed_before

_STEP_M, _SEARCHED_STEPS = 0.05, 40
_RESERVE = 0.88
"""The share of the steering's reach that a plan may use. The rest is for corrections."""
_TIGHTEST_M = 1.5
"""A differential machine could turn on the spot, but would churn the soil and skid, which odometry does not see."""
_STIFFNESS_PER_M = 0.6
_STEERING_LAG_S = 0.25
_STANDING_M_S = 0.03


def turning_radius_m(settings: Settings) -> float:
    vehicle = settings.vehicle
    if vehicle.kind == "ackermann":
        return vehicle.wheelbase_m / math.tan(math.radians(vehicle.max_steer_deg)) / _RESERVE
    return max(turning_speed_m_s(settings) / math.radians(vehicle.max_yaw_rate_deg_s) / _RESERVE, _TIGHTEST_M)


def turning_speed_m_s(settings: Settings) -> float:
    return min(settings.field.turn_speed_m_s, settings.steering.speed_m_s)


def swing_s(settings: Settings) -> float:
    """How long the steering takes from straight on to the planned radius."""
    vehicle, radius_m = settings.vehicle, turning_radius_m(settings)
    if vehicle.kind == "ackermann":
        return math.degrees(math.atan(vehicle.wheelbase_m / radius_m)) / vehicle.max_steer_rate_deg_s
    return math.degrees(turning_speed_m_s(settings) / radius_m) / vehicle.max_yaw_accel_deg_s2


class Follower:
    """Between two legs the machine stands, and changes direction."""

    def __init__(self, start: Pose, arcs: Sequence[Arc], settings: Settings) -> None:
        self._legs: list[tuple[int, Floats]] = []
        blend = round(swing_s(settings) * turning_speed_m_s(settings) / _STEP_M)
        for is_reverse, own in groupby((arc for arc in arcs if abs(arc.length_m) > 1e-3), lambda arc: arc.length_m < 0):
            path = trace(start, list(own), _STEP_M)
            start = place(*path[-1, :CURVATURE].tolist())
            self._legs.append((-1 if is_reverse else 1, _smoothed(path, blend)))
        self._index, self._standing_since_s = 0, math.inf
        self.astray_m = 0.0

    @property
    def remaining_m(self) -> float:
        return (sum(len(path) for _, path in self._legs) - self._index) * _STEP_M

    def drive(self, pose: Pose, stamp_s: float, settings: Settings, slide: float = 0.0) -> Drive:
        """`slide` is towards the frame's y, for each metre."""
        direction, path = self._legs[0]
        coming = path[self._index : self._index + _SEARCHED_STEPS]
        self._index += int(np.hypot(coming[:, X] - pose.x_m, coming[:, Y] - pose.y_m).argmin())
        error = within(place(*path[self._index, :CURVATURE].tolist()), pose)
        self.astray_m = abs(error.y_m) + abs(error.yaw_rad)
        soon = min(self._index + round(abs(pose.speed_m_s) * _STEERING_LAG_S / _STEP_M), len(path) - 1)
        straying = direction * error.yaw_rad + slide * math.cos(pose.yaw_rad)
        correction = _STIFFNESS_PER_M * (_STIFFNESS_PER_M * error.y_m + 2 * straying)
        speed_m_s = turning_speed_m_s(settings)
        if len(self._legs) > 1:
            left_m = (len(path) - 1 - self._index) * _STEP_M
            speed_m_s = min(speed_m_s, speed_before(left_m, settings))
            if left_m <= ARRIVED_M:
                return self._change_direction(pose, stamp_s, settings)
        return Drive(stamp_s, direction * speed_m_s, float(path[soon, CURVATURE]) - correction)

    def _change_direction(self, pose: Pose, stamp_s: float, settings: Settings) -> Drive:
        """The wheels are turned for the next leg before it begins."""
        curvature_per_m = float(self._legs[1][1][0, CURVATURE])
        if abs(pose.speed_m_s) < _STANDING_M_S:
            self._standing_since_s = min(self._standing_since_s, stamp_s)
        if stamp_s - self._standing_since_s >= swing_s(settings):
            self._legs, self._index, self._standing_since_s = self._legs[1:], 0, math.inf
        return Drive(stamp_s, 0.0, curvature_per_m)


def _smoothed(path: Floats, blend: int) -> Floats:
    """The steering needs time to swing, so each step in curvature is spread over the poses around it."""
    if not blend or len(path) < 3:
        return path
    padded = np.pad(path, ((blend, blend), (0, 0)), "reflect", reflect_type="odd")
    padded[:, CURVATURE] = np.pad(path[:, CURVATURE], blend, "edge")
    return np.asarray(np.lib.stride_tricks.sliding_window_view(padded, 2 * blend + 1, axis=0).mean(axis=-1))
