"""Which parts of a picture have not shown the ground lately."""

import cv2
import numpy as np

from fieldbot_core.values import Flags, Floats
from fieldbot_perception.view.flow import COLUMNS, ROWS

_SPOT = np.ones((3, 3), np.uint8)
"""A smaller patch of the grid hides nobody for long."""
_SPOT_MISSES, _WHOLE_MISSES = 5, 2
_LEAST_SHARE = 0.12


class BlindSpots:
    def __init__(self) -> None:
        self._misses = np.full(ROWS * COLUMNS, _SPOT_MISSES)
        """For each point of the grid: in how many pairs of pictures, on end, it was not confirmed."""
        self._whole_misses = _WHOLE_MISSES
        self.is_clear = False
        """The newest pair confirmed the view."""

    def update(self, confirmed: Floats, needed: Flags) -> Flags:
        """Takes indices of the grid, and returns the needed points at which the camera is blind."""
        self._misses += 1
        self._misses[confirmed] = 0
        has_failed = (self._misses[needed] == 0).mean() < _LEAST_SHARE
        self._whole_misses = (self._whole_misses + 1) * has_failed
        self.is_clear = not has_failed and not self._spots(2, needed).any()
        return needed if self._whole_misses >= _WHOLE_MISSES else self._spots(_SPOT_MISSES, needed)

    def _spots(self, misses: int, needed: Flags) -> Flags:
        lost = (self._misses >= misses).reshape(ROWS, COLUMNS).astype(np.uint8)
        middles = cv2.erode(lost, _SPOT, borderValue=(0,)) & needed.reshape(ROWS, COLUMNS)
        return np.asarray(cv2.dilate(middles, _SPOT).ravel().astype(bool) & needed)


def part_of(points: Flags) -> str:
    """Where in the picture those points of the grid lie."""
    down, right = (np.argwhere(points.reshape(ROWS, COLUMNS)).mean(axis=0) + 0.5) / (ROWS, COLUMNS)
    if abs(right - 0.5) > 0.12:
        return "right" if right > 0.5 else "left"
    return "middle" if abs(down - 0.55) < 0.12 else "bottom" if down > 0.5 else "top"
