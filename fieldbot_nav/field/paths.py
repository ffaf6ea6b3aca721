"""Paths of arcs and straights between two poses (Dubins, 1957), and those whose straight is driven in reverse."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fieldbot_core.poses import Pose
from fieldbot_core.values import Floats
from fieldbot_nav.arcs import as_pairs, chords

X, Y, YAW, CURVATURE = range(4)
"""Columns of a traced path."""


class Arc(NamedTuple):
    length_m: float
    """Negative in reverse."""
    curvature_per_m: float = 0.0


def trace(start: Pose, arcs: Sequence[Arc], step_m: float) -> Floats:
    """Poses at even steps of at most `step_m`, from the start to the end."""
    lengths_m, curvatures = np.array(arcs).T
    ends_m, turns = np.cumsum(np.abs(lengths_m)), lengths_m * curvatures
    yaws = start.yaw_rad + np.cumsum(turns) - turns
    steps = chords(lengths_m, turns) * np.exp(1j * yaws)
    starts = complex(start.x_m, start.y_m) + np.cumsum(steps) - steps
    along_m = np.linspace(0, ends_m[-1], math.ceil(ends_m[-1] / step_m) + 1)
    arc = np.searchsorted(ends_m, along_m).clip(max=len(arcs) - 1)
    driven_m = lengths_m[arc] - np.sign(lengths_m[arc]) * (ends_m[arc] - along_m)
    turned = driven_m * curvatures[arc]
    points = starts[arc] + chords(driven_m, turned) * np.exp(1j * yaws[arc])
    return np.column_stack([points.real, points.imag, yaws[arc] + turned, curvatures[arc]])


def connections(start: Pose, end: Pose, radius_m: float, may_reverse: bool = False) -> Iterator[list[Arc]]:
    """Each way to join them with two arcs, and a straight or a third arc between."""
    for first, last in ((1, 1), (-1, -1), (1, -1), (-1, 1)):
        between = _centre(end, last * radius_m) - _centre(start, first * radius_m)
        apart_m, bearing = abs(between), math.atan2(between.imag, between.real)
        middles = []
        if first == last:
            middles.append((bearing, Arc(apart_m)))
            if may_reverse:
                middles.append((bearing + math.pi, Arc(-apart_m)))
            if apart_m < 4 * radius_m:
                spread = math.acos(apart_m / (4 * radius_m))
                bulb = Arc(radius_m * (math.pi + 2 * spread), -first / radius_m)
                middles.append((bearing + first * (spread + math.pi / 2), bulb))
        elif apart_m >= 2 * radius_m:
            straight_m = math.sqrt(apart_m**2 - 4 * radius_m**2)
            middles.append((bearing + first * math.atan2(2 * radius_m, straight_m), Arc(straight_m)))
        for yaw, middle in middles:
            rest = end.yaw_rad - yaw - middle.length_m * middle.curvature_per_m
            yield [_turning(yaw - start.yaw_rad, first * radius_m), middle, _turning(rest, last * radius_m)]


def carried(path: Floats, points: Floats) -> Floats:
    """Where points of the machine are at each pose: (poses, points, 2)."""
    places = (path[:, X] + 1j * path[:, Y])[:, None] + np.exp(1j * path[:, YAW])[:, None] * (points @ [1, 1j])
    return as_pairs(places)


def _centre(pose: Pose, left_m: float) -> complex:
    return complex(*pose.to_odom(np.array([0, left_m])))


def _turning(angle_rad: float, left_m: float) -> Arc:
    """Forwards about a centre that far to the left, until the heading has changed by the angle."""
    return Arc(abs(left_m) * ((math.copysign(1, left_m) * angle_rad + 1e-9) % math.tau), 1 / left_m)
