"""Which parts of a picture have not shown the ground lately."""

import cv2
import numpy as np

from fieldbot_core.values import Flags
from fieldbot_perception.view.flow import COLUMNS, ROWS

_SPOT = np.ones((3, 3), np.uint8)
"""A smaller patch of the grid hides nobody for long."""
_MISSES = 5


class BlindSpots:
    def __init__(self) -> None:
        self._misses = np.full(ROWS * COLUMNS, _MISSES)
        """For each point of the grid: in how many pairs of pictures, on end, it showed nothing."""

    def update(self, showing: Flags) -> None:
        self._misses = np.where(showing, 0, self._misses + 1)

    def among(self, needed: Flags, misses: int = _MISSES) -> Flags:
        lost = (self._misses >= misses).reshape(ROWS, COLUMNS).astype(np.uint8)
        middles = cv2.erode(lost, _SPOT, borderValue=(0,)) & needed.reshape(ROWS, COLUMNS)
        return np.asarray(cv2.dilate(middles, _SPOT).ravel().astype(bool) & needed)


def part_of(points: Flags) -> str:
    """Where in the picture those points of the grid lie."""
    down, right = (np.argwhere(points.reshape(ROWS, COLUMNS)).mean(axis=0) + 0.5) / (ROWS, COLUMNS)
    if abs(right - 0.5) > 0.12:
        return "right" if right > 0.5 else "left"
    return "middle" if abs(down - 0.55) < 0.12 else "bottom" if down > 0.5 else "top"
