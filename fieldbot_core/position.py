"""Where `odom` lies in the frame `map`, and where that lies on the globe."""

import math
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from fieldbot_core.poses import Pose
from fieldbot_core.values import Floats

NO_HEADING_RAD = math.pi
"""The heading's accuracy until the machine has driven far enough to show it."""


@cache
def _globe() -> Any:
    from pyproj import Geod

    return Geod(ellps="WGS84")


@dataclass(frozen=True)
class Origin:
    """A plane around a point of WGS 84, with x east and y north. Within 10 km it stretches by under a millionth.

    Places on the globe have the longitude first, as in GIS files.
    """

    latitude_deg: float
    longitude_deg: float

    def from_globe(self, degrees: Floats) -> Floats:
        longitude, latitude = np.asarray(degrees, float).reshape(-1, 2).T.tolist()
        bearing_deg, _, distance_m = _globe().inv(*self._repeated(len(latitude)), longitude, latitude)
        bearing = np.radians(bearing_deg)
        return np.column_stack([distance_m * np.sin(bearing), distance_m * np.cos(bearing)]).reshape(np.shape(degrees))

    def to_globe(self, points: Floats) -> Floats:
        east, north = np.asarray(points, float).reshape(-1, 2).T
        bearing_deg, distance_m = np.degrees(np.arctan2(east, north)).tolist(), np.hypot(east, north).tolist()
        longitude, latitude, _ = _globe().fwd(*self._repeated(len(east)), bearing_deg, distance_m)
        return np.column_stack([longitude, latitude]).reshape(np.shape(points))

    def _repeated(self, count: int) -> tuple[list[float], list[float]]:
        """As lists, since pyproj takes an array of one for a number."""
        return [self.longitude_deg] * count, [self.latitude_deg] * count


@dataclass(frozen=True)
class Anchor:
    """In `map`, x points east and y north from the origin.

    The origin is near the first fix. It changes only at a new start, or if that fix proves to be far off.
    """

    stamp_s: float
    map_from_odom: Pose
    latitude_deg: float
    longitude_deg: float
    """Of the origin."""
    accuracy_m: float
    """One standard deviation of the machine's place in `map`, in any one direction, at the stamp."""
    heading_accuracy_rad: float
    machine_x_m: float = 0.0
    machine_y_m: float = 0.0
    """Where the machine was at the stamp, in `odom`."""

    @property
    def origin(self) -> Origin:
        return Origin(self.latitude_deg, self.longitude_deg)

    @property
    def has_heading(self) -> bool:
        return self.heading_accuracy_rad < NO_HEADING_RAD

    def to_map(self, points: Floats) -> Floats:
        """From `odom`."""
        return self.map_from_odom.to_odom(points)

    def to_odom(self, points: Floats) -> Floats:
        """From `map`."""
        return self.map_from_odom.to_base(points)

    def to_globe(self, points: Floats) -> Floats:
        """From `odom` to longitude and latitude."""
        return self.origin.to_globe(self.to_map(points))

    def pose_in_map(self, pose: Pose) -> Pose:
        x_m, y_m = self.to_map(np.array([pose.x_m, pose.y_m])).tolist()
        yaw_rad = math.remainder(pose.yaw_rad + self.map_from_odom.yaw_rad, math.tau)
        return replace(pose, x_m=x_m, y_m=y_m, yaw_rad=yaw_rad)

    def accuracy_at(self, points: Floats) -> Floats:
        """Of points in `odom` within some metres of the machine. The heading's error grows with their distance."""
        away_m = np.hypot(points[..., 0] - self.machine_x_m, points[..., 1] - self.machine_y_m)
        return np.asarray(np.hypot(self.accuracy_m, away_m * min(self.heading_accuracy_rad, 1)))


@dataclass(frozen=True)
class Tilt:
    """Of the base frame against gravity, by an IMU. Positive roll lifts the left side, and positive pitch the rear."""

    stamp_s: float
    roll_rad: float
    pitch_rad: float

    @classmethod
    def from_up(cls, stamp_s: float, x: float, y: float, z: float) -> "Tilt":
        """From the direction against gravity, in the base frame."""
        return cls(stamp_s, math.atan2(y, z), math.atan2(-x, math.hypot(y, z)))


@dataclass(frozen=True)
class MapLink:
    """`odom` in the map frame of another localiser, as tf gives it."""

    stamp_s: float
    map_from_odom: Pose
