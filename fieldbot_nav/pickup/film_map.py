"""Gives each scrap one identity across pictures. Only those near the machine stay in memory."""

import itertools

import numpy as np

from fieldbot_core.camera import Camera
from fieldbot_core.poses import Pose
from fieldbot_core.values import Boxes, Floats
from fieldbot_nav.pickup.scrap import Scrap, State
from fieldbot_nav.pickup.sightings import Sighting, clear_of_edges, locate

_MISSES_PER_SIGHTING = 3
"""A scrap that more pictures deny than this, for each that showed it, was a false alarm."""


def _outlines(scraps: list[Scrap]) -> Floats:
    return np.array([scrap.outline for scrap in scraps]).reshape(-1, 4, 2)


class FilmMap:
    def __init__(self, merge_m: float) -> None:
        self._merge_m = merge_m
        self._ids = itertools.count(1)
        self.scraps: list[Scrap] = []

    def update(self, boxes: Boxes, camera: Camera, pose: Pose) -> list[Scrap]:
        """Returns the scraps that turned out false or double and are gone."""
        seen: list[Scrap] = []
        gone: list[Scrap] = []
        for sighting in sorted(locate(boxes, camera, pose), key=lambda sighting: (sighting.cut, -sighting.score)):
            scrap, *twins = self._matching(sighting) or [self._start(sighting, boxes.stamp_s)]
            if sighting.cut or scrap not in seen:  # A weaker box on the same scrap adds nothing.
                scrap.add(sighting)
            if scrap not in seen:
                scrap.sightings += 1
                seen.append(scrap)
            for twin in twins:
                if self._absorb(scrap, twin):
                    self.scraps.remove(twin)
                    gone.append(twin)
        for scrap in self._overlooked(seen, camera, pose):
            scrap.misses += 1
            if scrap.misses > _MISSES_PER_SIGHTING * scrap.sightings:
                self.scraps.remove(scrap)
                gone.append(scrap)
        return gone

    def release(self, pose: Pose, beyond_m: float) -> list[Scrap]:
        """Takes out and returns the scraps that are now far from the machine."""
        outlines = _outlines(self.scraps)
        far = np.linalg.norm(outlines - (pose.x_m, pose.y_m), axis=-1).min(axis=1) > beyond_m
        released = list(itertools.compress(self.scraps, far))
        self.scraps = list(itertools.compress(self.scraps, ~far))
        return released

    def _start(self, sighting: Sighting, stamp_s: float) -> Scrap:
        self.scraps.append(Scrap(next(self._ids), stamp_s, sighting.centre, sighting.footprint))
        return self.scraps[-1]

    def _matching(self, sighting: Sighting) -> list[Scrap]:
        """Nearest first."""
        outlines = _outlines(self.scraps)
        low, high = sighting.footprint.min(axis=0) - self._merge_m, sighting.footprint.max(axis=0) + self._merge_m
        close = ((outlines.max(axis=1) > low) & (outlines.min(axis=1) < high)).all(axis=1)
        matches = [scrap for scrap in itertools.compress(self.scraps, close) if scrap.matches(sighting, self._merge_m)]
        return sorted(matches, key=lambda scrap: float(np.linalg.norm(scrap.centre - sighting.centre)))

    def _absorb(self, scrap: Scrap, twin: Scrap) -> bool:
        """Joins two entries that lie on each other, unless the tool has already gone for the second."""
        as_sighting = Sighting(twin.centre, twin.outline, twin.score, cut=not twin.whole_weight)
        if twin.tried or not scrap.matches(as_sighting, self._merge_m):
            return False
        scrap.add(as_sighting)
        return True

    def _overlooked(self, seen: list[Scrap], camera: Camera, pose: Pose) -> list[Scrap]:
        others = [
            scrap for scrap in self.scraps if scrap.state is State.WAITING and not scrap.tried and scrap not in seen
        ]
        outlines = _outlines(others)
        return list(itertools.compress(others, clear_of_edges(camera.to_pixels(pose.to_base(outlines)), camera)))
