"""Gives each scrap one identity across looks and cameras. Only those near the machine stay in memory."""

import itertools
from collections import deque

import numpy as np

from fieldbot_core.camera import Camera
from fieldbot_core.poses import Pose
from fieldbot_core.values import Boxes, Floats
from fieldbot_nav.pickup.evidence import HINT, MISS, Viewpoint, strength
from fieldbot_nav.pickup.scrap import Scrap
from fieldbot_nav.pickup.sightings import Sighting, clear_of_edges, locate

_VIEWPOINT_M = 0.08
_REMEMBERED_LOOKS = 16


def _outlines(scraps: list[Scrap]) -> Floats:
    return np.array([scrap.outline for scrap in scraps]).reshape(-1, 4, 2)


def _viewpoint(camera: Camera, pose: Pose) -> Viewpoint:
    x, y = np.round(pose.to_odom(camera.position[:2]) / _VIEWPOINT_M).tolist()
    return int(x), int(y)


def _count_misses(scraps: list[Scrap], camera: Camera, pose: Pose) -> None:
    """For those that this look had in full view."""
    if scraps:
        viewpoint, in_view = _viewpoint(camera, pose), camera.to_pixels(pose.to_base(_outlines(scraps)))
        for scrap in itertools.compress(scraps, clear_of_edges(in_view, camera)):
            scrap.evidence.add(viewpoint, MISS)


class FilmMap:
    def __init__(self, merge_m: float, first_id: int = 1) -> None:
        self._merge_m = merge_m
        self._ids = itertools.count(first_id)
        self._places: list[Scrap] = []
        """Wherever a box has been drawn."""
        self._looks: deque[tuple[Camera, Pose]] = deque(maxlen=_REMEMBERED_LOOKS)
        self.scraps: list[Scrap] = []
        """The places with enough evidence."""
        self.hints: list[Scrap] = []
        """The others."""

    def update(
        self, boxes: Boxes, camera: Camera, pose: Pose, min_score: float | None = None, trusted: bool = True
    ) -> list[Scrap]:
        """Returns the scraps that turned out false or double. Only a `trusted` look counts against a place."""
        known = len(self._places)
        seen, twins = self._add_sightings(locate(boxes, camera, pose), min_score)
        viewpoint = _viewpoint(camera, pose)
        for earlier in self._looks:
            _count_misses(self._places[known:], *earlier)
        for scrap, (found, cut) in seen.items():
            scrap.sightings += 1
            scrap.evidence.add(viewpoint, found, cut)
        if trusted:
            _count_misses([each for each in self._places if each not in seen and not each.tried], camera, pose)
            self._looks.append((camera, pose))
        for scrap, twin in twins:
            self._absorb(scrap, twin)
        return self._weigh()

    def release(self, pose: Pose | None = None, beyond_m: float = 0.0) -> list[Scrap]:
        """Takes out and returns the scraps that are now far from the machine; without a pose, all."""
        far = set(self._places)
        if pose is None:
            self._looks.clear()
        else:
            gaps_m = np.linalg.norm(_outlines(self._places) - (pose.x_m, pose.y_m), axis=-1).min(axis=1)
            far = set(itertools.compress(self._places, gaps_m > beyond_m))
        released = [scrap for scrap in self.scraps if scrap in far]
        self._places, self.scraps = ([each for each in own if each not in far] for own in (self._places, self.scraps))
        self.hints = [each for each in self.hints if each not in far]
        return released

    def _add_sightings(
        self, sightings: list[Sighting], min_score: float | None
    ) -> tuple[dict[Scrap, tuple[float, bool]], list[tuple[Scrap, Scrap]]]:
        """Returns each place's strongest box and whether it was cut, and the pairs of places that one box joins."""
        seen: dict[Scrap, tuple[float, bool]] = {}
        twins = []
        outlines = _outlines(self._places)
        for sighting in sorted(sightings, key=lambda sighting: -sighting.score):
            if (found := strength(sighting.score, min_score, sighting.length_m)) < HINT:
                continue
            if not (matches := self._matching(sighting, outlines)):
                matches = [Scrap(0, sighting.stamp_s, sighting.centre, sighting.footprint)]
                self._places += matches
                outlines = np.concatenate([outlines, sighting.footprint[None]])
            scrap, *others = matches
            if scrap not in seen or (sighting.cut and seen[scrap][1]):  # Else a weaker box adds nothing.
                scrap.add(sighting)
                seen.setdefault(scrap, (found, sighting.cut))
            twins += [(scrap, other) for other in others]
        return seen, twins

    def _matching(self, sighting: Sighting, outlines: Floats) -> list[Scrap]:
        """Nearest first."""
        low, high = sighting.footprint.min(axis=0) - self._merge_m, sighting.footprint.max(axis=0) + self._merge_m
        close = ((outlines.max(axis=1) > low) & (outlines.min(axis=1) < high)).all(axis=1)
        matches = [scrap for scrap in itertools.compress(self._places, close) if scrap.matches(sighting, self._merge_m)]
        return sorted(matches, key=lambda scrap: float(np.linalg.norm(scrap.centre - sighting.centre)))

    def _absorb(self, scrap: Scrap, twin: Scrap) -> None:
        """Joins two entries that lie on each other, unless the tool has already gone for the second."""
        as_sighting = Sighting(twin.centre, twin.outline, twin.score, not twin.whole_weight, twin.placed_s)
        if not (twin.tried or scrap.evidence.is_spent) and scrap.matches(as_sighting, self._merge_m):
            scrap.add(as_sighting)
            scrap.evidence.take_over(twin.evidence)

    def _weigh(self) -> list[Scrap]:
        """What the tool has gone for stays on the map."""
        self._places = [each for each in self._places if each.tried or not each.evidence.is_spent]
        before = self.scraps
        self.scraps = [each for each in self._places if each.tried or each.failures or each.evidence.is_enough]
        for scrap in self.scraps:
            scrap.id = scrap.id or next(self._ids)
        kept = set(self.scraps)
        self.hints = [each for each in self._places if each not in kept]
        return [scrap for scrap in before if scrap not in kept]
