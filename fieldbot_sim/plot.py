"""A whole field in the world frame: where the crop stands, the headlands beyond it, and a hole in its middle."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from fieldbot_core.values import Flags, Floats


@dataclass(frozen=True)
class Plot:
    lines_m: tuple[float, ...]
    """The y of each pass."""
    pass_width_m: float
    ends_m: tuple[float, float]
    """The x at which the rows begin and end, on the first pass."""
    slants: tuple[float, float]
    headlands_m: tuple[float, float]
    side_margin_m: float
    hole_m: float = 0.0
    """The side of a square. The bare ground round it is as deep as the first headland."""

    @property
    def sides_m(self) -> tuple[float, float]:
        return min(self.lines_m) - self.pass_width_m / 2, max(self.lines_m) + self.pass_width_m / 2

    @property
    def middle(self) -> tuple[float, float]:
        y_m = sum(self.sides_m) / 2
        return (self._end_m(0, y_m) + self._end_m(1, y_m)) / 2, y_m

    def roads(self, spacing_m: float) -> tuple[int, int]:
        """The outermost with a row on either side."""
        right, left = np.divide(self.sides_m, spacing_m)
        return math.ceil(right + 0.49), math.floor(left - 0.49)

    def planted(self, points: Floats) -> Flags:
        """Between the rows' ends, and clear of the hole."""
        x_m, y_m = points[..., 0], points[..., 1]
        planted = self.past_ends_m(points) < 0
        if self.hole_m:
            apart_m = [
                np.maximum(np.abs(a - b) - self.hole_m / 2, 0) for a, b in zip((x_m, y_m), self.middle, strict=True)
            ]
            planted &= np.hypot(*apart_m) > self.headlands_m[0]
        return np.asarray(planted)

    def past_ends_m(self, points: Floats) -> Floats:
        """How far out on a headland, along the rows. Its furrows are lines on which this is the same."""
        x_m, y_m = points[..., 0], points[..., 1]
        return np.asarray(np.maximum(self._end_m(0, y_m) - x_m, x_m - self._end_m(1, y_m)))

    def boundary(self) -> Any:
        return self._area(self.headlands_m, self.side_margin_m, 0)

    def crop(self) -> Any:
        return self._area((0, 0), 0, self.headlands_m[0])

    def _end_m(self, end: int, y_m: Any) -> Any:
        return self.ends_m[end] + self.slants[end] * (y_m - self.lines_m[0])

    def _area(self, beyond_m: tuple[float, float], beside_m: float, round_hole_m: float) -> Any:
        import shapely

        right_m, left_m = self.sides_m[0] - beside_m, self.sides_m[1] + beside_m
        out_m = [
            sign * depth * math.hypot(1, slant)
            for sign, depth, slant in zip((-1, 1), beyond_m, self.slants, strict=True)
        ]
        corners = ((0, right_m), (1, right_m), (1, left_m), (0, left_m))
        area = shapely.Polygon([(self._end_m(end, y_m) + out_m[end], y_m) for end, y_m in corners])
        hole = shapely.Point(self.middle).buffer(self.hole_m / 2, cap_style="square")
        return area - hole.buffer(round_hole_m) if self.hole_m else area
