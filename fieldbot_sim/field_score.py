"""Scores the work on a whole field by the truth: its turns, the ground under the tool, and the boundary."""

import csv
import math
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from fieldbot_core.causes import Cause, Reason
from fieldbot_core.poses import Pose
from fieldbot_core.progress import Phase, Progress
from fieldbot_core.settings import Settings
from fieldbot_nav.field.passes import working_width_m
from fieldbot_nav.field.paths import carried
from fieldbot_nav.field.turns import axle_aside_m
from fieldbot_nav.safety.sweep import Footprint
from fieldbot_sim.field import Layout
from fieldbot_sim.plot import Plot

_NOTED_EVERY_M = 0.1


class FieldScore:
    def __init__(self, settings: Settings, layout: Layout, plot: Plot) -> None:
        self._settings, self._layout, self._plot = settings, layout, plot
        self._progress = Progress(0, Phase.SEEK, 1, False)
        self._poses: list[tuple[float, float, float]] = []
        self._lowered: list[bool] = []
        self._turns = self._right = self._wrong = 0
        self._is_turning = False

    def add_progress(self, progress: Progress) -> None:
        if progress.phase is Phase.TURN and self._progress.phase is not Phase.TURN:
            self._turns, self._is_turning = self._turns + 1, True
        self._progress = progress

    def add_stop(self, reason: Reason) -> None:
        self._turns += reason.cause is Cause.NO_TURN

    def add(self, truth: Pose) -> None:
        place = truth.x_m, truth.y_m - self._layout.centre_y(truth.x_m)
        if self._poses and math.dist(place, self._poses[-1][:2]) < _NOTED_EVERY_M:
            return
        self._poses.append((*place, truth.yaw_rad))
        self._lowered.append(self._progress.tool_down)
        if self._is_turning and self._progress.phase is Phase.ROW:
            line_m = self._plot.lines_m[min(max(self._progress.pass_number, 1), len(self._plot.lines_m)) - 1]
            aside_m = place[1] - line_m - axle_aside_m(self._settings) * math.cos(truth.yaw_rad)
            is_right = abs(aside_m) < self._layout.spacing_m / 2
            self._right, self._wrong, self._is_turning = self._right + is_right, self._wrong + (not is_right), False

    def figures(self, folder: Path) -> dict[str, Any]:
        """Also writes `way.csv`."""
        with (folder / "way.csv").open("w", newline="", encoding="utf-8") as file:
            rows = (
                (f"{x_m:.3f}", f"{y_m:.3f}", int(down))
                for (x_m, y_m, _), down in zip(self._poses, self._lowered, strict=True)
            )
            csv.writer(file).writerows([("x_m", "y_m", "tool_down"), *rows])
        poses, crop = np.reshape(self._poses, (-1, 3)), self._plot.crop()
        swaths = [swath & crop for swath in self._swaths(poses)]
        covered_m2 = shapely.union_all(swaths).area
        body = carried(poses, Footprint.of(self._settings).outline).reshape(-1, 2)
        outside = body[~shapely.contains_xy(boundary := self._plot.boundary(), *body.T)]
        return {
            "turns": self._turns,
            "turns_failed": self._turns - self._right,
            "wrong_roads": self._wrong,
            "covered_share": round(covered_m2 / crop.area, 4),
            "overlap_share": round(max(sum(each.area for each in swaths) - covered_m2, 0) / crop.area, 4),
            "outside_boundary_m": round(
                float(np.max(shapely.distance(boundary, shapely.points(outside)), initial=0)), 2
            ),
        }

    def _swaths(self, poses: Any) -> list[Any]:
        """The ground under the tool, from each lowering to the next lifting."""
        steering, half_m = self._settings.steering, working_width_m(self._settings) / 2
        tool = np.array([(steering.implement_x_m, steering.implement_y_m + side_m) for side_m in (-half_m, half_m)])
        ends, changes = carried(poses, tool), np.flatnonzero(np.diff([False, *self._lowered, False]))
        return [
            shapely.make_valid(shapely.Polygon([*ends[start:end, 0], *ends[start:end, 1][::-1]]))
            for start, end in changes.reshape(-1, 2).tolist()
            if end - start > 1
        ]
