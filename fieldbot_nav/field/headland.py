"""Where the work on a pass ends, and what is to follow there."""

import math
from dataclasses import dataclass, replace

import numpy as np
import shapely
from shapely.affinity import translate

from fieldbot_core.causes import Cause, Reason
from fieldbot_core.poses import Pose
from fieldbot_core.settings import Settings
from fieldbot_nav.field.frames import place
from fieldbot_nav.field.outline import REACH_M, Clearing, Outline
from fieldbot_nav.field.passes import WIDEST_SKIP, Passes, working_width_m
from fieldbot_nav.field.row_ends import Edge
from fieldbot_nav.field.turns import Turn, TurnPlanner
from fieldbot_nav.lanes.steering import ROW_END
from fieldbot_nav.safety.sweep import Footprint

NO_TURN, FIELD_DONE = Reason(Cause.NO_TURN), Reason(Cause.FIELD_DONE)
_CROP_MARGIN_M = 0.5
"""The rows may reach this much further than they seem to."""
_CLEARANCE_M, _SIDE_MARGIN_M = 0.7, 1.0
_SHORT_BY_M, _LONG_BY_M = 4.0, 1.5
"""Rows that end further from where the boundary has them end are a gap, or are furrows in the headland."""
_OTHER_END_M = 2.0
"""Later turns may have this much less room, and the order of the passes allows for that."""
_SAME_SLANT = 0.1
_ASIDE_M = np.array([-REACH_M, 0, REACH_M])


@dataclass(frozen=True)
class Ending:
    edge: Edge
    is_seen: bool = False
    """By the camera; otherwise it follows from the boundary."""
    clearing: Clearing | None = None
    """The pass goes on beyond this."""
    is_blocked: bool = False
    """The rows reach too near the clearing's hole to steer round it."""


@dataclass(frozen=True)
class Sequel:
    """At `lift_m` the tool is clear of the rows, and the machine heads for pass `number`, whose frame is `entry`."""

    lift_m: float
    number: int
    entry: Pose
    way: Turn | Reason
    """Or why it stops there."""


class Headland:
    def __init__(self, settings: Settings, outline: Outline | None) -> None:
        self._settings, self._outline, self._body = settings, outline, Footprint.of(settings)
        self._depth_m = settings.field.headland_m or 0.0
        self._half_m = max(self._body.half_width_m, working_width_m(settings) / 2)

    def ending(self, seen: Edge | None, has_rows: bool) -> Ending | None:
        """`seen` is where the camera has the rows end, if it `has_rows` in view."""
        if (outline := self._outline) is None:
            return Ending(seen, True) if seen else None
        boundary, clearing = outline.edge(self._half_m), outline.clearing(self._half_m, _CLEARANCE_M, self._depth_m)
        due = boundary and boundary.beyond(-self._depth_m)
        if clearing and (due is None or clearing.end_m < due.x_m):
            return self._before(clearing, outline, seen, has_rows)
        if due is None:
            return None
        if seen and -_SHORT_BY_M - outline.error_m < seen.x_m - due.x_m < _LONG_BY_M + outline.error_m:
            agrees = abs(seen.slant - due.slant) < seen.doubt + _SAME_SLANT
            return Ending(replace(due, x_m=seen.x_m) if agrees and outline.error_m < _CLEARANCE_M else seen, True)
        return Ending(due.beyond(outline.error_m))

    def lift_m(self, ending: Ending) -> float:
        """Where the axle is once all of the machine has left the rows."""
        furthest_m = ending.edge.furthest_m(np.array([-self._half_m, self._half_m])).max()
        return float(furthest_m) + _CROP_MARGIN_M - self._body.rear_x_m

    def sequel(self, ending: Ending, passes: Passes) -> Sequel:
        lift_m, by_itself = self.lift_m(ending), self._settings.field.turns == "auto"
        if clearing := ending.clearing:
            assert self._outline
            error_m = self._outline.error_m
            clearing = replace(clearing, end_m=clearing.end_m - error_m)
            planner = TurnPlanner(self._settings, lift_m, clearing.ground.buffer(-error_m), self._within_boundary())
            detour = planner.detour(clearing, _CLEARANCE_M + error_m) if by_itself and not ending.is_blocked else None
            return Sequel(lift_m, passes.current, place(clearing.end_m), detour or (NO_TURN if by_itself else ROW_END))

        def entry(number: int) -> Pose:
            y_m = passes.left_m(number)
            return place(float(ending.edge.furthest_m(y_m + np.array([-1, 1]) * self._half_m).max()), y_m, math.pi)

        count = self._count(passes)
        if not (remaining := passes.remaining(count)):
            return Sequel(lift_m, passes.current, entry(passes.current), FIELD_DONE)
        if by_itself:
            allowed = self._within_boundary() if self._outline else self._within_settings(ending.edge, passes, count)
            planner = TurnPlanner(self._settings, lift_m, _beyond(ending.edge), allowed)
            tighter = TurnPlanner(self._settings, lift_m, _beyond(ending.edge), translate(allowed, -_OTHER_END_M))
            inward = 1 if passes.current < count / 2 else -1
            skips = (skip for skip in range(1, WIDEST_SKIP + 1) if tighter.turn(entry(passes.current + inward * skip)))
            for number in passes.choices(count, next(skips, 1)):
                if turn := planner.turn(entry(number)):
                    return Sequel(lift_m, number, turn.entry, turn)
        return Sequel(lift_m, remaining[0], entry(remaining[0]), NO_TURN if by_itself else ROW_END)

    def _before(self, clearing: Clearing, outline: Outline, seen: Edge | None, has_rows: bool) -> Ending:
        error_m = outline.error_m
        edge = Edge(clearing.start_m + error_m, 0, 0)
        if seen and -_SHORT_BY_M - 2 * error_m < seen.x_m - edge.x_m < _LONG_BY_M:
            return Ending(max(edge, seen, key=lambda each: each.x_m), True, clearing)
        if not has_rows and outline.x_m < edge.x_m:
            return Ending(edge, False, clearing)
        length_m = self._body.front_x_m - self._body.rear_x_m + _CROP_MARGIN_M
        return Ending(Edge(clearing.hole.bounds[0] - length_m - _CLEARANCE_M - error_m, 0, 0), False, clearing, True)

    def _count(self, passes: Passes) -> int:
        """As set, or as many as fit within the boundary. With neither, there is always another."""
        if self._outline is None:
            return self._settings.field.passes or max(passes.current, *passes.worked, 0) + 2
        _, right_m, _, left_m = self._outline.area.bounds
        room_m = (left_m if passes.leftward > 0 else -right_m) - self._body.half_width_m
        fitting = passes.current + 1 + math.floor(room_m / passes.width_m)
        return self._settings.field.passes or fitting

    def _within_boundary(self) -> shapely.Geometry:
        assert self._outline
        return self._outline.area.buffer(-_CLEARANCE_M - self._outline.error_m, quad_segs=2)

    def _within_settings(self, edge: Edge, passes: Passes, count: int) -> shapely.Geometry:
        """A set boundary that cannot be placed leaves no room at all."""
        if self._settings.field.boundary:
            return shapely.Polygon()
        outer_m = edge.beyond(self._depth_m - _CLEARANCE_M).nearest_m(_ASIDE_M)
        near = shapely.Polygon([*zip(outer_m, _ASIDE_M, strict=True), (-1e5, REACH_M), (-1e5, -REACH_M)])
        right_m, left_m = sorted((passes.left_m(0), passes.left_m(count - 1)))
        margin_m = self._settings.field.side_margin_m
        beside_m = self._half_m + (_SIDE_MARGIN_M if margin_m is None else margin_m)
        return near & shapely.box(-1e5, right_m - beside_m, 1e5, left_m + beside_m)


def _beyond(edge: Edge) -> shapely.Polygon:
    crop_m = edge.furthest_m(_ASIDE_M) + _CROP_MARGIN_M
    return shapely.Polygon([*zip(crop_m, _ASIDE_M, strict=True), (1e5, REACH_M), (1e5, -REACH_M)])
