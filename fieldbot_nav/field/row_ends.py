"""The line along which the rows end, in the frame of a pass."""

import math
from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from fieldbot_core.poses import Pose
from fieldbot_core.values import Floats
from fieldbot_nav.lanes.fit import RoadFit

_KEPT_PICTURES, _LEAST_LOOKS = 60, 3
_USUAL_SCATTER_M, _USUAL_SLANT = 0.25, 0.2
_MODEL_SLANT = 0.1
"""The model smooths the ends of neighbouring roads into one line, which is off by about this much."""


@dataclass(frozen=True)
class Edge:
    """It crosses the pass's line at `x_m`, and lies `slant` further on for each metre to the left."""

    x_m: float
    slant: float = 0.0
    doubt: float = 2 * _USUAL_SLANT
    """The slant may be wrong by this much."""

    def furthest_m(self, y_m: Floats | float) -> Floats:
        return np.asarray(self.x_m + self.slant * y_m + self.doubt * np.abs(y_m))

    def nearest_m(self, y_m: Floats | float) -> Floats:
        return replace(self, doubt=-self.doubt).furthest_m(y_m)

    def beyond(self, depth_m: float) -> "Edge":
        """The parallel line that far out."""
        return replace(self, x_m=self.x_m + depth_m * math.hypot(1, self.slant))


class RowEnds:
    """Gathers where each road in view ends, for as long as the followed one is seen to end."""

    def __init__(self, spacing_m: float) -> None:
        self._spacing_m = spacing_m
        self._points: deque[Floats] = deque(maxlen=_KEPT_PICTURES)

    def add(self, fit: RoadFit, pose: Pose) -> None:
        self._points.append(pose.to_odom(fit.road_ends()))

    def forget(self) -> None:
        self._points.clear()

    def edge(self) -> Edge | None:
        """A line through the roads' median ends. Where few are in view, it is taken to be nearly square."""
        points = np.vstack([np.empty((0, 2)), *self._points])
        if not len(points):
            return None
        roads = np.round((points[:, 1] - points[np.abs(points[:, 1]).argmin(), 1]) / self._spacing_m)
        groups = [points[roads == road] for road in np.unique(roads)]
        ends = np.array([np.median(each, axis=0) for each in groups if len(each) >= _LEAST_LOOKS])
        if len(ends) < 3:
            return Edge(float(np.percentile(points[:, 0], 75)))
        x_m, y_m = ends.T
        scatter_m = np.std(x_m - np.polyval(np.polyfit(y_m, x_m, 1), y_m), ddof=2)
        weight = 2 / (scatter_m**2 + _USUAL_SCATTER_M**2)
        variance = 1 / (weight * len(ends) * y_m.var() + _USUAL_SLANT**-2)
        slant = float(variance * weight * (y_m - y_m.mean()) @ x_m)
        return Edge(float(x_m.mean() - slant * y_m.mean()), slant, 2 * math.sqrt(variance + _MODEL_SLANT**2))
