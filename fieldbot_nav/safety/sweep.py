"""The ground that the machine and its implement cover along an arc."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fieldbot_core.settings import Settings
from fieldbot_core.values import Flags, Floats
from fieldbot_nav.arcs import as_pairs, chords, seen_after

STEP_M = 0.25


@dataclass(frozen=True)
class Footprint:
    """A rectangle in `base_link`, from `rear_x_m` to `front_x_m`."""

    rear_x_m: float
    front_x_m: float
    half_width_m: float

    @classmethod
    def of(cls, settings: Settings) -> "Footprint":
        body = settings.vehicle.body
        tool_x_m = settings.suction.x_m if settings.pickup.tool == "suction" else settings.gantry.x_m
        rear_x_m = min(-settings.vehicle.rear_m, settings.steering.implement_x_m, tool_x_m)
        return cls(rear_x_m, body.front_m, body.width_m / 2)

    def grown(self, behind_m: float, ahead_m: float, aside_m: float) -> "Footprint":
        return Footprint(self.rear_x_m - behind_m, self.front_x_m + ahead_m, self.half_width_m + aside_m)

    def touches(self, shapes: Floats) -> Flags:
        """Whether it overlaps the extent of each group of points (..., points, 2)."""
        low, high = (self.rear_x_m, -self.half_width_m), (self.front_x_m, self.half_width_m)
        return np.asarray(((shapes.max(axis=-2) >= low) & (shapes.min(axis=-2) <= high)).all(axis=-1))

    @property
    def corners(self) -> Floats:
        rear, front, left = self.rear_x_m, self.front_x_m, self.half_width_m
        return np.array([[rear, -left], [front, -left], [front, left], [rear, left]])

    @cached_property
    def outline(self) -> Floats:
        """Points around it, at most half a metre apart."""
        sides = zip(self.corners, np.roll(self.corners, -1, axis=0), strict=True)
        return np.vstack([np.linspace(a, b, int(2 * np.abs(b - a).max()) + 1, endpoint=False) for a, b in sides])


def distances(length_m: float) -> Floats:
    """From zero to `length_m`, which is negative in reverse, in steps of at most `STEP_M`."""
    return np.linspace(0, length_m, int(abs(length_m) / STEP_M) + 2)


def swept(points: Floats, curvature_per_m: float, distances_m: Floats) -> Floats:
    """Where points of the machine will be in today's `base_link`, after each distance: (distances, points, 2)."""
    turns = curvature_per_m * distances_m[:, None]
    return as_pairs(chords(distances_m[:, None], turns) + np.exp(1j * turns) * (points[:, 0] + 1j * points[:, 1]))


def passed(points: Floats, curvature_per_m: float, distances_m: Floats) -> Floats:
    """Where points on the ground will be in the machine's frame, after each distance: (distances, points, 2)."""
    return seen_after(points, distances_m[:, None], curvature_per_m * distances_m[:, None])
