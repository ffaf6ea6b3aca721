"""The field's boundary near the machine, in the frame of its pass."""

import math
from dataclasses import dataclass

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from fieldbot_core.poses import Pose
from fieldbot_nav.field.row_ends import Edge

REACH_M = 80.0
_BOUNDARY_DOUBT = 0.03
_STEEPEST = 1.2
"""A line that leaves the field at a flatter angle has only grazed its side."""


@dataclass(frozen=True)
class Clearing:
    """The bare ground round a hole. From `start_m` to `end_m`, the machine's whole width is on it."""

    hole: BaseGeometry
    ground: BaseGeometry
    start_m: float
    end_m: float


class Outline:
    def __init__(self, boundary: shapely.Polygon, frame: Pose, x_m: float, error_m: float) -> None:
        """`boundary` and the pass's `frame` are in `map`, where the machine's place may be `error_m` off."""
        area = shapely.transform(boundary, frame.to_base)
        self.x_m, self.error_m = x_m, error_m
        self.area = area & shapely.box(x_m - REACH_M, -REACH_M, x_m + REACH_M, REACH_M)
        self._whole = shapely.Polygon(area.exterior)
        self._holes = [shapely.Polygon(ring).convex_hull for ring in area.interiors]

    def edge(self, half_width_m: float) -> Edge | None:
        """Where the pass leaves the field, if that is near."""
        right_m, middle_m, left_m = (self._way_out_m(y_m) for y_m in (-half_width_m, 0, half_width_m))
        slant = (left_m - right_m) / (2 * half_width_m)
        is_end = self.x_m < middle_m < self.x_m + REACH_M and abs(slant) < _STEEPEST
        return Edge(middle_m, slant, _BOUNDARY_DOUBT) if is_end else None

    def clearing(self, half_width_m: float, clearance_m: float, depth_m: float) -> Clearing | None:
        """Round the first hole in the machine's way."""
        aside_m = half_width_m + clearance_m + self.error_m
        way = shapely.box(self.x_m, -aside_m, self.x_m + REACH_M, aside_m)
        if (hole := min(filter(way.intersects, self._holes), key=lambda each: each.bounds[0], default=None)) is None:
            return None
        ground = hole.buffer(depth_m)
        sides = np.array([(ground & _along(y_m, -math.inf)).bounds for y_m in (-half_width_m, half_width_m)])
        start_m, end_m = sides[:, 0].max(), sides[:, 2].min()
        return Clearing(hole, ground, float(start_m), float(end_m)) if start_m < end_m else None

    def _way_out_m(self, y_m: float) -> float:
        pieces = shapely.get_parts(self._whole & _along(y_m, self.x_m))
        return float(min((each.bounds[2] for each in pieces if not each.is_empty), default=self.x_m))


def _along(y_m: float, from_m: float) -> shapely.LineString:
    return shapely.LineString([(max(from_m, -1e5), y_m), (1e5, y_m)])
