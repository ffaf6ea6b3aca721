"""The ground around the machine that a people camera has seen lately."""

import cv2
import numpy as np

from fieldbot_core.poses import Pose
from fieldbot_core.values import Flags, Floats

_CELL_M, _CELLS = 0.2, 320
_RECENTRE_CELLS = 30
_SIGHT_M = 22.0
"""Further off, a person is under 25 pixels tall to the detector, and the ground does not count as seen."""
_KEPT_M = 40.0
"""A look counts until the machine has driven this much further, which is enough for a turn on the headland."""


class SeenGround:
    def __init__(self) -> None:
        self._seen_at_m = np.full((_CELLS, _CELLS), -np.inf)
        """By y and x in `odom`: the distance driven when the cell was last seen."""
        self._corner = np.zeros(2, int)
        self._driven_m = 0.0
        self._last: Pose | None = None

    def add(self, outline: Floats, pose: Pose) -> None:
        """`outline` is convex and in `base_link`."""
        if self._last is None or pose.stamp_s > self._last.stamp_s:
            self._driven_m += float(np.hypot(*pose.to_base(_place(self._last or pose))))
            self._last = pose
        self._follow(np.round(_place(pose) / _CELL_M).astype(int) - _CELLS // 2)
        outline = outline * _SIGHT_M / np.maximum(np.linalg.norm(outline, axis=1, keepdims=True), _SIGHT_M)
        cv2.fillConvexPoly(self._seen_at_m, self._cells(pose.to_odom(outline)).astype(np.int32), [self._driven_m])

    def covers(self, points: Floats) -> Flags:
        """For points (..., 2) in `odom`."""
        cells = self._cells(points)
        inside = cells.clip(0, _CELLS - 1)
        is_recent = self._seen_at_m[inside[..., 1], inside[..., 0]] >= self._driven_m - _KEPT_M
        return np.asarray(is_recent & (cells == inside).all(axis=-1))

    def _cells(self, points: Floats) -> Floats:
        return np.asarray(np.round(points / _CELL_M).astype(int) - self._corner)

    def _follow(self, corner: Floats) -> None:
        shift = self._corner - corner
        if np.abs(shift).max() >= _RECENTRE_CELLS:
            old, self._seen_at_m = self._seen_at_m, np.full_like(self._seen_at_m, -np.inf)
            self._corner = corner
            if np.abs(shift).max() < _CELLS:
                self._seen_at_m[_overlap(shift)] = old[_overlap(-shift)]


def _place(pose: Pose) -> Floats:
    return np.array([pose.x_m, pose.y_m])


def _overlap(shift: Floats) -> tuple[slice, ...]:
    return tuple(slice(max(each, 0), _CELLS + min(each, 0)) for each in shift[::-1].tolist())
