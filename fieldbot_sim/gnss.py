"""A GNSS receiver and an IMU on the simulated machine, and where the simulated field lies on the globe."""

import json
import math
from collections import deque
from pathlib import Path
from typing import Any

import numpy as np

from fieldbot_core.poses import Pose
from fieldbot_core.position import Origin, Tilt
from fieldbot_core.position_settings import GnssSettings
from fieldbot_core.sim_gnss_settings import SimGnssSettings
from fieldbot_core.values import Fix, Floats

_ORIGIN = Origin(44.3, 86.05)
_FIELD = Pose(0.0, yaw_rad=math.radians(117))
"""The rows run neither east nor north, so that no heading is right by chance."""
_PLAIN_M, _FLOAT_M, _RTK_M = 1.5, 0.3, 0.015
_DRIFT_S = 45.0
_NOISE_SHARE = 0.2
_TRANSIT_S = 0.08
_USUAL_HEIGHT_M = 2.5
_ROCKING_RAD, _ROCKING_M = math.radians(0.5), np.array([3.1, 4.7])
_IMU_ERROR_RAD = math.radians(0.2)


def to_globe(points: Floats) -> Floats:
    """From the simulated world to longitude and latitude."""
    return _ORIGIN.to_globe(_FIELD.to_odom(points))


def from_globe(degrees: Floats) -> Floats:
    return _FIELD.to_base(_ORIGIN.from_globe(degrees))


def write_boundary(polygon: Any, path: Path) -> None:
    """A Shapely polygon of the simulated world, as GeoJSON."""
    rings = [to_globe(np.array(ring.coords)).tolist() for ring in (polygon.exterior, *polygon.interiors)]
    path.write_text(json.dumps({"type": "Polygon", "coordinates": rings}), encoding="utf-8")


class Gnss:
    def __init__(self, own: SimGnssSettings, antenna: GnssSettings, seed: int, slope_rad: float = 0.0) -> None:
        """The ground falls by `slope_rad` towards the world's negative y."""
        self._own, self._antenna, self._slope_rad = own, antenna, slope_rad
        self._height_m = next(each for each in (own.height_m, antenna.height_m, _USUAL_HEIGHT_M) if each is not None)
        self._rng = np.random.default_rng([seed, 11])
        self._drift, self._float_drift = self._rng.standard_normal((2, 2))
        self._imu_error = self._rng.normal(0, _IMU_ERROR_RAD, 2)
        self._due_s = self._silent_until_s = self._floats_until_s = self._jumped_until_s = -math.inf
        self._jump = np.zeros(2)
        self._in_transit: deque[tuple[float, Fix]] = deque()

    def step(self, truth: Pose) -> list[Fix | Tilt]:
        """Takes the true pose at each step of the world, and returns the readings that arrive now."""
        readings: list[Fix | Tilt] = []
        if self._own.kind != "none" and truth.stamp_s + 1e-6 >= self._due_s:
            self._due_s = max(self._due_s, truth.stamp_s - 0.02) + 1 / self._own.rate_hz
            up = self._up(truth)
            if self._own.imu:
                x, y = (up[:2] + self._imu_error + self._rng.normal(0, _IMU_ERROR_RAD / 2, 2)).tolist()
                readings.append(Tilt.from_up(truth.stamp_s, x, y, float(up[2])))
            self._draw_faults(truth.stamp_s)
            if truth.stamp_s >= self._silent_until_s:
                fix = self._fix(truth, up)
                self._in_transit.append((max(fix.stamp_s, truth.stamp_s) + _TRANSIT_S, fix))
        while self._in_transit and self._in_transit[0][0] <= truth.stamp_s + 1e-6:
            readings.append(self._in_transit.popleft()[1])
        return readings

    def _up(self, truth: Pose) -> Floats:
        """Against gravity, in the base frame. The machine also rocks on uneven ground."""
        lean = math.sin(self._slope_rad) * np.array([math.sin(truth.yaw_rad), math.cos(truth.yaw_rad)])
        lean += _ROCKING_RAD * np.sin(math.tau * (truth.x_m + truth.y_m) / _ROCKING_M)
        return np.append(lean, math.sqrt(1 - lean @ lean))

    def _draw_faults(self, now_s: float) -> None:
        own, rng = self._own, self._rng
        kept = math.exp(-1 / own.rate_hz / _DRIFT_S)
        self._drift = kept * self._drift + math.sqrt(1 - kept**2) * rng.standard_normal(2)
        self._float_drift = kept * self._float_drift + math.sqrt(1 - kept**2) * rng.standard_normal(2)
        drops, jumps = rng.random(2) * 60 * own.rate_hz < (own.dropouts_per_min, own.jumps_per_min)
        if drops and now_s >= self._silent_until_s:
            gap_s = rng.uniform(2, 10)
            self._silent_until_s, self._floats_until_s = now_s + gap_s, now_s + 2 * gap_s
        if jumps and now_s >= self._jumped_until_s:
            size_m, angle = rng.uniform(0.2, 1) * own.jump_m * (1 if own.kind == "rtk" else 5), rng.uniform(0, math.tau)
            self._jump = size_m * np.array([math.cos(angle), math.sin(angle)])
            self._jumped_until_s = now_s + rng.uniform(0.2, 5)

    def _fix(self, truth: Pose, up: Floats) -> Fix:
        floats = self._own.kind == "rtk" and truth.stamp_s < self._floats_until_s
        accuracy_m = _PLAIN_M if self._own.kind == "plain" else _FLOAT_M if floats else _RTK_M
        error = (self._float_drift if floats else self._drift) + _NOISE_SHARE * self._rng.standard_normal(2)
        place = truth.to_odom(np.array([self._antenna.x_m, self._antenna.y_m]) - self._height_m * up[:2])
        place += accuracy_m * error + self._jump * (truth.stamp_s < self._jumped_until_s)
        longitude_deg, latitude_deg = to_globe(place).tolist()
        return Fix(truth.stamp_s + self._antenna.delay_s, latitude_deg, longitude_deg, accuracy_m)
