"""Scores the way that the machine truly took: its distance from the line, and the plants under its wheels."""

import csv
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from fieldbot_core.poses import Pose
from fieldbot_core.settings import Settings
from fieldbot_sim.field import PATCH_M, Layout, sow
from fieldbot_sim.looks import Look

_TYRE_M = 0.3


class TrackScore:
    def __init__(self, settings: Settings, layout: Layout, look: Look, line_m: float) -> None:
        """The wheels run in the roads on either side of the followed one, or the second ones beside a row."""
        self._settings, self._layout, self._line_m = settings, layout, line_m
        half_m = layout.spacing_m * (1.5 if settings.lane.follow == "row" else 1)
        self._wheels = np.array([(x, y) for x in (0, settings.vehicle.wheelbase_m) for y in (-half_m, half_m)])
        self._plants = lru_cache(maxsize=64)(partial(sow, layout, look, settings.sim.seed))
        self._run_over: set[tuple[float, ...]] = set()
        self._rows: list[tuple[float, ...]] = []

    def add(self, truth: Pose) -> None:
        steering = self._settings.steering
        x_m, y_m = truth.to_odom(np.array([steering.implement_x_m, steering.implement_y_m]))
        error_m = float(y_m - self._layout.centre_y(x_m) - self._line_m - steering.nudge_m)
        self._rows.append((truth.stamp_s, truth.x_m, error_m, truth.speed_m_s))
        wheels = truth.to_odom(self._wheels)
        cells = {
            (x // PATCH_M, (y + side - self._layout.centre_y(x)) // PATCH_M) for x, y in wheels for side in (-0.3, 0.3)
        }
        plants = np.vstack([self._plants((int(x), int(y))) for x, y in cells])
        under = (np.abs(truth.to_base(plants)[:, None] - self._wheels) < _TYRE_M / 2).all(axis=2).any(axis=1)
        self._run_over.update(map(tuple, plants[under].tolist()))

    def figures(self, folder: Path) -> dict[str, Any]:
        """Also writes `track.csv`."""
        track = np.array(self._rows).reshape(-1, 4)
        with (folder / "track.csv").open("w", newline="", encoding="utf-8") as file:
            header = ("stamp_s", "distance_m", "cross_track_m", "speed_m_s")
            csv.writer(file).writerows([header, *track.round(4).tolist()])
        settled = np.abs(track[(track[:, 1] >= self._settings.sim.settle_m) & self._settings.steering.enabled, 2])
        return {
            "cross_track_p95_m": round(float(np.percentile(settled, 95)), 4) if len(settled) else None,
            "cross_track_max_m": round(float(settled.max()), 4) if len(settled) else None,
            "plants_run_over": len(self._run_over),
        }
