"""Gives each object in a fixed camera's pictures one identity."""

import itertools
from dataclasses import dataclass, field

import numpy as np

from fieldbot_core.values import Floats

_REACH = 1.0
"""A box may continue a track up to this far from where it is expected, in box sizes and log size ratios."""
_COAST_S = 1.0


@dataclass(eq=False)
class Track:
    id: int
    corners: Floats
    stamp_s: float
    velocity: Floats = field(default_factory=lambda: np.zeros(2))

    def misfit(self, corners: Floats, stamp_s: float) -> float:
        own, other = self.corners.reshape(2, 2), corners.reshape(2, 2)
        sizes = np.sqrt(np.maximum(np.diff([own, other], axis=1).prod(axis=-1).ravel(), 1))
        expected = own.mean(axis=0) + self.velocity * min(stamp_s - self.stamp_s, _COAST_S)
        return float(np.linalg.norm(other.mean(axis=0) - expected) / sizes.max() + abs(np.log(sizes[0] / sizes[1])) / 2)

    def move(self, corners: Floats, stamp_s: float) -> None:
        if stamp_s > self.stamp_s:
            shift = (corners - self.corners).reshape(2, 2).mean(axis=0)
            self.velocity = (self.velocity + shift / (stamp_s - self.stamp_s)) / 2
        self.corners, self.stamp_s = corners, stamp_s


class Tracks:
    def __init__(self, lost_s: float, ids: "itertools.count[int]") -> None:
        self._lost_s, self._ids = lost_s, ids
        self._tracks: list[Track] = []

    def drop_lost(self, stamp_s: float) -> list[Track]:
        """Also all of them when the clock goes back."""
        lost = [track for track in self._tracks if abs(stamp_s - track.stamp_s) > self._lost_s]
        self._tracks = [track for track in self._tracks if track not in lost]
        return lost

    def follow(self, boxes: Floats, stamp_s: float) -> list[Track]:
        """The track of each box. The closest pairs are matched first, and a box that is left starts a track."""
        pairs = itertools.product(range(len(boxes)), self._tracks)
        misfits = {(index, track): track.misfit(boxes[index], stamp_s) for index, track in pairs}
        matched: dict[int, Track] = {}
        for index, track in sorted(misfits, key=misfits.__getitem__):
            if misfits[index, track] <= _REACH and index not in matched and track not in matched.values():
                matched[index] = track
                track.move(boxes[index], stamp_s)
        for index in sorted(set(range(len(boxes))) - set(matched)):
            matched[index] = Track(next(self._ids), boxes[index], stamp_s)
            self._tracks.append(matched[index])
        return [matched[index] for index in range(len(boxes))]
