"""Scores the way that the machine truly took: its distance from the line, and the plants under its wheels."""

import csv
import math
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from fieldbot_core.poses import Pose
from fieldbot_core.settings import Settings
from fieldbot_core.values import Lane
from fieldbot_sim.field import PATCH_M, Layout, sow
from fieldbot_sim.looks import Look

_TYRE_M = 0.3
_CHECKED_EVERY_M = 0.05


class TrackScore:
    def __init__(self, settings: Settings, layout: Layout, look: Look, line_m: float) -> None:
        """The wheels run in the roads on either side of the followed one, or the second ones beside a row."""
        self._settings, self._layout, self._line_m = settings, layout, line_m
        self._lines_m = layout.plot.lines_m if layout.plot else (line_m,)
        half_m = layout.spacing_m * (1.5 if settings.lane.follow == "row" else 1)
        self._wheels = np.array([(x, y) for x in (0, settings.vehicle.wheelbase_m) for y in (-half_m, half_m)])
        self._plants = lru_cache(maxsize=64)(partial(sow, layout, look, settings.sim.seed))
        self._run_over: set[tuple[float, ...]] = set()
        self._rows: list[tuple[float, ...]] = []
        self._checked_m = -math.inf
        self._lanes: list[tuple[bool, bool]] = []
        """Whether the true offset, and the true heading, lay within two of the stated standard deviations."""

    def add(self, truth: Pose, distance_m: float) -> None:
        """On a whole field, there is an error only while the implement is over the crop."""
        steering = self._settings.steering
        implement = truth.to_odom(np.array([steering.implement_x_m, steering.implement_y_m]))
        y_m = float(self._layout.straightened(implement)[1])
        error_m = min((y_m - line_m for line_m in self._lines_m), key=abs) * math.copysign(1, math.cos(truth.yaw_rad))
        counts = not self._layout.plot or self._layout.planted(implement)
        self._rows.append(
            (truth.stamp_s, distance_m, error_m - steering.nudge_m if counts else math.nan, truth.speed_m_s)
        )
        if abs(distance_m - self._checked_m) >= _CHECKED_EVERY_M:
            self._checked_m = distance_m
            self._crush(truth)

    def add_lane(self, lane: Lane, truth: Pose) -> None:
        """`truth` is at the time of its picture. It is held against the nearest line of its kind."""
        layout, x_m = self._layout, truth.x_m + np.array([-0.05, 0.05])
        stated_m = layout.straightened(truth.to_odom(np.array([0, lane.offset_m])))[1]
        line_m = stated_m - math.remainder(stated_m - self._line_m, layout.spacing_m)
        (x0_m, y0_m), (x1_m, y1_m) = truth.to_base(np.column_stack([x_m, line_m + layout.centre_y(x_m)])).tolist()
        slope = (y1_m - y0_m) / (x1_m - x0_m)
        errors = lane.offset_m - (y0_m - slope * x0_m), lane.heading_rad - math.atan(slope)
        self._lanes.append(tuple(np.square(errors) <= 4 * lane.covariance.diagonal()[:2]))

    def figures(self, folder: Path) -> dict[str, Any]:
        """Also writes `track.csv`."""
        header = ("stamp_s", "distance_m", "cross_track_m", "speed_m_s")
        track = np.array(self._rows).reshape(-1, len(header))
        with (folder / "track.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header, *track.round(4).tolist()])
        counts = (track[:, 1] >= self._settings.sim.settle_m) & np.isfinite(track[:, 2])
        settled = np.abs(track[counts & self._settings.steering.enabled, 2])
        offset_share, heading_share = np.mean(self._lanes, axis=0).round(4).tolist() if self._lanes else (None, None)
        return {
            "cross_track_p95_m": round(float(np.percentile(settled, 95)), 4) if len(settled) else None,
            "cross_track_max_m": round(float(settled.max()), 4) if len(settled) else None,
            "plants_run_over": len(self._run_over),
            "offset_within_2_sd_share": offset_share,
            "heading_within_2_sd_share": heading_share,
        }

    def _crush(self, truth: Pose) -> None:
        wheels = self._layout.straightened(truth.to_odom(self._wheels)).tolist()
        cells = {(x // PATCH_M, (y + side) // PATCH_M) for x, y in wheels for side in (-0.3, 0.3)}
        plants = np.vstack([self._plants((int(x), int(y))) for x, y in cells])
        under = (np.abs(truth.to_base(plants)[:, None] - self._wheels) < _TYRE_M / 2).all(axis=2).any(axis=1)
        self._run_over.update(map(tuple, plants[under].tolist()))
