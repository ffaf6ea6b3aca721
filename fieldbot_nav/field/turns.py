"""Paths from the end of one pass to the start of another, or round a hole, that keep off the crop and in the field."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product

import numpy as np
import shapely

from fieldbot_core.poses import Pose
from fieldbot_core.settings import Settings
from fieldbot_nav.field.following import turning_radius_m
from fieldbot_nav.field.frames import out_of, place
from fieldbot_nav.field.outline import Clearing
from fieldbot_nav.field.paths import Arc, carried, connections, trace
from fieldbot_nav.safety.sweep import Footprint

_CHECKED_EVERY_M = 0.5
_LIFTING_M = 1.0
"""A path begins straight, while the tool rises and the steering swings."""
_RUN_ON_M = (0.0, 1.5, 3.0, 5.0)
_LINING_UP_M = (5.0, 3.5, 7.0)
"""Straight on before the front wheels reach the rows, to find the road and steer onto it. The first is best."""
_SECOND_BEST_M, _REVERSING_M = 4.0, 10.0
"""What these count as, in metres of path."""
_MOST_TURNING_RAD = 2.4 * math.pi
_PAST_ENTRY_M = 3.0


@dataclass(frozen=True)
class Turn:
    """In the frame of the pass that ends. `entry` is the frame of the next."""

    start: Pose
    arcs: list[Arc]
    entry: Pose


def axle_aside_m(settings: Settings) -> float:
    """Where the rear axle runs, left of the pass's line."""
    return settings.steering.nudge_m - settings.steering.implement_y_m


class TurnPlanner:
    def __init__(self, settings: Settings, start_m: float, bare: shapely.Geometry, allowed: shapely.Geometry) -> None:
        """The wheels stay on `bare` ground, and the whole machine within `allowed`."""
        self._radius_m, self._wheelbase_m = turning_radius_m(settings), settings.vehicle.wheelbase_m
        self._start, self._bare, self._allowed = place(start_m, axle_aside_m(settings)), bare, allowed
        shapely.prepare([bare, allowed])
        self._body = Footprint.of(settings)
        self._wheels = Footprint(0, self._wheelbase_m, self._body.half_width_m).corners
        self._may_reverse = settings.people.enabled and any(
            camera.job == "people" and camera.mount and math.cos(math.radians(camera.mount.yaw_deg)) < -0.7
            for camera in settings.cameras.values()
        )

    def turn(self, entry: Pose) -> Turn | None:
        options = (
            (cost_m, [Arc(_LIFTING_M + run_on_m), *arcs], lead_m)
            for run_on_m, (cost_m, lead_m, goal) in product(_RUN_ON_M, self._goals(entry))
            for arcs in connections(self._after(run_on_m), goal, self._radius_m, self._may_reverse)
        )
        return self._best(options, entry)

    def detour(self, clearing: Clearing, clearance_m: float) -> Turn | None:
        """Out to one side of the hole, past it, and back into the same road."""
        entry, (rear_m, right_m, front_m, left_m) = place(clearing.end_m), clearing.hole.bounds
        options = []
        for spare_m, (cost_m, lead_m, goal) in product((0.3, 1.0), self._goals(entry)[:2]):
            aside_m = self._body.half_width_m + clearance_m + spare_m
            for y_m, beyond_m in product((right_m - aside_m, left_m + aside_m), (1.0, -1.0)):
                first, last = place(rear_m - beyond_m, y_m), place(max(front_m + beyond_m, rear_m - beyond_m), y_m)
                out, back = (
                    min(connections(start, end, self._radius_m), key=_length_m)
                    for start, end in ((self._after(0), first), (last, goal))
                )
                options.append((cost_m, [Arc(_LIFTING_M), *out, Arc(last.x_m - first.x_m), *back], lead_m))
        return self._best(options, entry)

    def _after(self, run_on_m: float) -> Pose:
        return out_of(self._start, place(_LIFTING_M + run_on_m))

    def _goals(self, entry: Pose) -> list[tuple[float, float, Pose]]:
        """Each with its extra cost, and how far it lies before the entry."""
        leads_m = [self._wheelbase_m + each for each in _LINING_UP_M]
        return [
            (_SECOND_BEST_M * bool(rank), lead_m, out_of(entry, place(-lead_m, self._start.y_m)))
            for rank, lead_m in enumerate(leads_m)
        ]

    def _best(self, options: Iterable[tuple[float, list[Arc], float]], entry: Pose) -> Turn | None:
        sensible = (each for each in options if sum(abs(math.prod(arc)) for arc in each[1]) < _MOST_TURNING_RAD)
        for _, arcs, lead_m in sorted(sensible, key=lambda each: each[0] + _length_m(each[1]) + each[2]):
            if self._fits(arcs):
                return Turn(self._start, [*arcs, Arc(lead_m + _PAST_ENTRY_M)], entry)
        return None

    def _fits(self, arcs: list[Arc]) -> bool:
        path = trace(self._start, arcs, _CHECKED_EVERY_M)
        checks = (self._allowed, self._body.corners), (self._bare, self._wheels), (self._allowed, self._body.outline)
        return all(
            shapely.contains_xy(area, *np.moveaxis(carried(path, points), -1, 0)).all() for area, points in checks
        )


def _length_m(arcs: list[Arc]) -> float:
    return sum(abs(arc.length_m) + _REVERSING_M * (arc.length_m < 0) for arc in arcs)
