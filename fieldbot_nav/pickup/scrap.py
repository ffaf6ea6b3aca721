"""One piece of film on the map."""

import math
from dataclasses import dataclass, field
from enum import Enum

import cv2
import numpy as np

from fieldbot_core.values import Floats
from fieldbot_nav.pickup.evidence import Evidence
from fieldbot_nav.pickup.sightings import Sighting

_STRIP_ASPECT = 2.0
_SHARED_AREA = 0.3
"""Outlines that share this much of the smaller one belong to one scrap."""


class State(str, Enum):
    WAITING = "waiting"
    PICKED = "picked"
    OUT_OF_REACH = "out_of_reach"
    TOO_LATE = "too_late"
    TOOL_BUSY = "tool_busy"
    INHIBITED = "inhibited"
    FAILED = "failed"


@dataclass(eq=False)
class Scrap:
    """Placed by the boxes that showed it whole. Until there is one, by the union of those that an edge cut."""

    id: int
    """0 until there has been enough evidence."""
    stamp_s: float
    """When it was first seen."""
    centre: Floats
    outline: Floats
    score: float = 0.0
    sightings: int = 0
    whole_weight: float = 0.0
    placed_s: float = 0.0
    """The mean time of the looks that gave its place."""
    evidence: Evidence = field(default_factory=Evidence)
    state: State = State.WAITING
    hindrance: State | None = None
    """The last thing that kept the tool from it."""
    failures: int = 0
    confirmed: bool = False
    """The tool has reported a pick as a success."""
    tried: list[Floats] = field(default_factory=list)
    """Pick points that are being picked, or are done."""
    tried_as_hint: bool = False
    _size_m: tuple[float, float] | None = None
    _strip: list[Floats] | None = None

    @property
    def size_m(self) -> tuple[float, float]:
        """Length and width."""
        if self._size_m is None:
            sides = cv2.minAreaRect(self._local(self.outline))[1]
            self._size_m = max(sides) / 1000, min(sides) / 1000
        return self._size_m

    def matches(self, sighting: Sighting, merge_m: float) -> bool:
        if math.dist(self.centre, sighting.centre) <= merge_m:
            return True
        own, other = self._local(self.outline), self._local(sighting.footprint)
        return cv2.intersectConvexConvex(own, other)[0] > _SHARED_AREA * min(
            cv2.contourArea(own), cv2.contourArea(other)
        )

    def add(self, sighting: Sighting) -> None:
        self.score, self._size_m, self._strip = max(self.score, sighting.score), None, None
        if not sighting.cut:
            weight = sighting.score**3 + 1e-9  # A weak box often holds only a part of its scrap.
            self.whole_weight += weight
            share = weight / self.whole_weight
            self.centre = self.centre + share * (sighting.centre - self.centre)
            self.placed_s += share * (sighting.stamp_s - self.placed_s)
            shape = sighting.footprint - sighting.centre if sighting.score >= self.score or share == 1 else None
            self.outline = self.centre + (self.outline - self.outline.mean(axis=0) if shape is None else shape)
        elif not self.whole_weight:
            points = np.vstack([self.outline, sighting.footprint])
            self.outline = self.centre + cv2.boxPoints(cv2.minAreaRect(self._local(points))).astype(float) / 1000
            self.centre, self.placed_s = self.outline.mean(axis=0), sighting.stamp_s

    def pick_points(self, strip_m: float) -> list[Floats]:
        """Those still to do: the centre, or points along a strip."""
        if self._strip is None:
            self._strip = self._along_strip(strip_m)
        if not self._strip:
            return [] if self.tried else [self.centre]
        return [point for point in self._strip if all(math.dist(point, done) > 0.45 * strip_m for done in self.tried)]

    def _along_strip(self, strip_m: float) -> list[Floats]:
        first, second = self.outline[1] - self.outline[0], self.outline[2] - self.outline[1]
        short, long = sorted((first, second), key=lambda side: math.hypot(*side))
        length_m = math.hypot(*long)
        if length_m <= strip_m or length_m < _STRIP_ASPECT * math.hypot(*short):
            return []
        count = math.ceil(length_m / strip_m)
        return [self.centre + long * ((index + 0.5) / count - 0.5) for index in range(count)]

    def _local(self, points: Floats) -> Floats:
        """Millimetres from the centre: OpenCV's single precision is too coarse for `odom` itself."""
        return np.asarray((points - self.centre) * 1000, np.float32)
