"""Gives each scrap one identity across looks and cameras. Only those near the machine stay in memory."""

import cmath
import itertools
import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fieldbot_core.camera import Camera
from fieldbot_core.poses import Pose
from fieldbot_core.values import Boxes, Floats
from fieldbot_nav.arcs import as_pairs
from fieldbot_nav.pickup.evidence import HINT, MISS, Viewpoint, strength
from fieldbot_nav.pickup.scrap import Scrap
from fieldbot_nav.pickup.sightings import Sighting, clear_of_edges, locate, may_show

_VIEWPOINT_M = 0.08
_REMEMBERED_LOOKS = 16


def _outlines(scraps: list[Scrap]) -> Floats:
    return np.array([scrap.outline for scrap in scraps]).reshape(-1, 4, 2)


def _bounds(outlines: Floats) -> Floats:
    """By outline, in columns: its largest x, y, -y and -x."""
    x, y = outlines.T.copy()
    return np.asarray(np.array([x, y, -y, -x]).max(axis=1))


class _Look(NamedTuple):
    camera: Camera
    place: complex
    back: complex
    """Turns a direction from `odom` to the machine's frame."""
    viewpoint: Viewpoint

    @classmethod
    def of(cls, camera: Camera, pose: Pose) -> "_Look":
        x, y = (pose.to_odom(camera.position[:2]) / _VIEWPOINT_M).tolist()
        return cls(camera, complex(pose.x_m, pose.y_m), cmath.rect(1, -pose.yaw_rad), (round(x), round(y)))


def _count_misses(scraps: list[Scrap], outlines: Floats, looks: Sequence[_Look]) -> None:
    """For each of them in each look that had it in full view."""
    corners = outlines[..., 0] + 1j * outlines[..., 1]
    for camera in dict.fromkeys(look.camera for look in looks) if scraps else ():
        own = [look for look in looks if look.camera is camera]
        places, backs = np.array([(look.place, look.back) for look in own]).T[..., None, None]
        in_base = as_pairs((corners - places) * backs).reshape(-1, 4, 2)
        near = np.flatnonzero(may_show(camera, in_base))
        for index in near[clear_of_edges(camera.to_pixels(in_base[near]), camera)].tolist() if len(near) else ():
            scraps[index % len(scraps)].evidence.add(own[index // len(scraps)].viewpoint, MISS)


class FilmMap:
    def __init__(self, merge_m: float, first_id: int = 1) -> None:
        self._merge_m = merge_m
        self._ids = itertools.count(first_id)
        self._places: list[Scrap] = []
        """Wherever a box has been drawn."""
        self._looks: deque[_Look] = deque(maxlen=_REMEMBERED_LOOKS)
        self.scraps: list[Scrap] = []
        """The places with enough evidence."""
        self.hints: list[Scrap] = []
        """The others."""

    def update(
        self, boxes: Boxes, camera: Camera, pose: Pose, min_score: float | None = None, trusted: bool = True
    ) -> list[Scrap]:
        """Returns the scraps that turned out false or double. Only a `trusted` look counts against a place."""
        known, outlines, look = self._places.copy(), _outlines(self._places), _Look.of(camera, pose)
        seen, twins = self._add_sightings(locate(boxes, camera, pose), outlines, min_score)
        if new := self._places[len(known) :]:
            _count_misses(new, _outlines(new), self._looks)
        for scrap, (found, cut) in seen.items():
            scrap.sightings += 1
            scrap.evidence.add(look.viewpoint, found, cut)
        if trusted:
            missed = [each not in seen and not each.tried for each in known]
            _count_misses(list(itertools.compress(known, missed)), outlines[np.array(missed, bool)], [look])
            self._looks.append(look)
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
        self, sightings: list[Sighting], outlines: Floats, min_score: float | None
    ) -> tuple[dict[Scrap, tuple[float, bool]], list[tuple[Scrap, Scrap]]]:
        """Returns each place's strongest box and whether it was cut, and the pairs of places that one box joins."""
        seen: dict[Scrap, tuple[float, bool]] = {}
        twins = []
        bounds = _bounds(outlines)
        for sighting in sorted(sightings, key=lambda sighting: -sighting.score):
            if (found := strength(sighting.score, min_score, sighting.length_m)) < HINT:
                continue
            if not (matches := self._matching(sighting, own := _bounds(sighting.footprint[None]), bounds)):
                matches = [Scrap(0, sighting.stamp_s, sighting.centre, sighting.footprint)]
                self._places += matches
                bounds = np.hstack([bounds, own])
            scrap, *others = matches
            if scrap not in seen or (sighting.cut and seen[scrap][1]):  # Else a weaker box adds nothing.
                scrap.add(sighting)
                seen.setdefault(scrap, (found, sighting.cut))
            twins += [(scrap, other) for other in others]
        return seen, twins

    def _matching(self, sighting: Sighting, own: Floats, bounds: Floats) -> list[Scrap]:
        """Nearest first."""
        close = np.asarray((bounds > -own[::-1] - self._merge_m).all(axis=0)).tolist()
        matches = [scrap for scrap in itertools.compress(self._places, close) if scrap.matches(sighting, self._merge_m)]
        return sorted(matches, key=lambda scrap: math.dist(scrap.centre, sighting.centre))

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
