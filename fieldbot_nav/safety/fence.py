"""Keeps the whole machine inside the field's boundary and out of its holes."""

import math

import numpy as np

from fieldbot_core.boundary import Boundary
from fieldbot_core.causes import Cause, Reason
from fieldbot_core.poses import Pose
from fieldbot_core.position import Anchor, Origin
from fieldbot_core.settings import Settings
from fieldbot_core.values import Drive, Floats
from fieldbot_nav.safety.limits import speed_to_stop_within, stopping_m
from fieldbot_nav.safety.sweep import STEP_M, Footprint, distances, swept
from fieldbot_nav.safety.zones import Slow

_MARGIN_M, _DEVIATIONS = 0.1, 3.0
_DETAIL_M = 0.01
_MAX_AGE_S = 1.0
_ARRIVED_M = 0.1
_WAY_OUT_M, _NO_NEARER_M = 5.0, 0.02
SURE_M = 0.1
_ROLLING_M_S = 0.1
_BRAKING_TO_M_S = 0.05
"""A machine that is too fast brakes fully, and stays engaged."""


def clearance_m(accuracy_m: Floats | float) -> Floats:
    """How far from the boundary a point of the machine is kept, if its place is known so well."""
    return np.asarray(_MARGIN_M + _DEVIATIONS * accuracy_m)


class _Edge:
    """The boundary in `map`, indexed so that the number of its corners does not hold up the gate."""

    def __init__(self, boundary: Boundary, origin: Origin) -> None:
        import shapely

        self.origin, self._area = origin, boundary.in_map(origin).simplify(_DETAIL_M)
        shapely.prepare(self._area)
        rings = map(shapely.get_coordinates, shapely.get_rings(self._area))
        sides = np.vstack([np.stack([ring[:-1], ring[1:]], axis=1) for ring in rings])
        self._sides = shapely.STRtree(np.asarray(shapely.linestrings(sides)))

    def gaps_m(self, shapes: Floats) -> Floats:
        """From each outline (shapes, corners, 2) or point (shapes, 1, 2). Zero unless it is wholly inside."""
        import shapely

        made = shapely.polygons(shapes) if shapes.shape[1] > 1 else shapely.points(shapes[:, 0])
        _, gaps_m = self._sides.query_nearest(made, return_distance=True, all_matches=False)
        return np.asarray(gaps_m * shapely.contains_xy(self._area, shapes[:, 0]))


class Fence:
    def __init__(self, boundary: Boundary, settings: Settings) -> None:
        self._boundary, self._settings, self._corners = boundary, settings, Footprint.of(settings).corners
        self._reach_m = float(np.hypot(*self._corners.T).max())
        self._placed: tuple[Anchor, _Edge] | None = None
        self._broke_s = -math.inf
        self._last: tuple[object, Slow | None] = None, None

    def add_anchor(self, anchor: Anchor) -> None:
        edge = self._placed and self._placed[1]
        numbers = [*vars(anchor.map_from_odom).values(), anchor.latitude_deg, anchor.longitude_deg]
        if not math.isfinite(sum(numbers) + anchor.accuracy_at(np.zeros(2))):
            self._placed = None
        else:
            self._placed = (
                anchor,
                edge if edge and edge.origin == anchor.origin else _Edge(self._boundary, anchor.origin),
            )

    def break_off(self, stamp_s: float) -> None:
        """Odometry has jumped or had a gap, so earlier anchors say nothing of it."""
        self._broke_s = stamp_s

    def limit(self, pose: Pose, wanted: Drive) -> Slow | None:
        """The speed from which the machine can stop clear of the boundary, if that is less than the wanted one."""
        if self._placed is None:
            return Slow(0, Reason(Cause.NO_POSITION))
        anchor, edge = self._placed
        if abs(pose.stamp_s - anchor.stamp_s) > _MAX_AGE_S or anchor.stamp_s < self._broke_s - 1e-6 <= pose.stamp_s:
            return Slow(0, Reason(Cause.NO_POSITION))
        if (asked := (pose, wanted.speed_m_s, wanted.curvature_per_m, anchor)) != self._last[0]:
            self._last = asked, self._limit(pose, wanted, anchor, edge)
        return self._last[1]

    def _limit(self, pose: Pose, wanted: Drive, anchor: Anchor, edge: _Edge) -> Slow | None:
        axle = np.array([pose.x_m, pose.y_m])
        if not (gap_m := float(edge.gaps_m(anchor.to_map(axle)[None, None])[0])):
            return Slow(0, Reason(Cause.OUTSIDE_FIELD))
        # Whichever way it points, the machine can go this far. That lets it set off without a heading, and gain one.
        around_m = gap_m - self._reach_m - float(clearance_m(anchor.accuracy_at(axle)))
        zones, braking_m_s2 = self._settings.zones, self._settings.vehicle.body.braking_m_s2
        delay_s = zones.reaction_s + self._settings.gate.max_age_s
        fastest_m_s = max(abs(wanted.speed_m_s), abs(pose.speed_m_s))
        length_m = stopping_m(self._settings, fastest_m_s, self._settings.gate.max_age_s) + _ARRIVED_M
        if around_m >= length_m or not wanted.speed_m_s:
            return None

        # A stop straightens the steering, and the wheels lag behind the command.
        turning = pose.yaw_rate_rad_s / pose.speed_m_s if abs(pose.speed_m_s) > _ROLLING_M_S else 0.0
        length_m = math.copysign(length_m, wanted.speed_m_s)
        arcs_m = (self._free_m(pose, anchor, edge, each, length_m) for each in {0.0, wanted.curvature_per_m, turning})
        free_m = max(around_m if around_m > _ARRIVED_M else 0, min(arcs_m))
        speed_m_s = speed_to_stop_within(free_m, braking_m_s2, delay_s)
        last_moment_s = zones.reaction_s + 2 / self._settings.gate.rate_hz
        if abs(pose.speed_m_s) > speed_to_stop_within(free_m, braking_m_s2, last_moment_s):
            speed_m_s = min(speed_m_s, _BRAKING_TO_M_S)
        is_sure = anchor.has_heading and anchor.accuracy_m <= SURE_M
        reason = Reason(Cause.BOUNDARY if is_sure else Cause.POSITION_UNSURE)
        return Slow(speed_m_s, reason) if speed_m_s < abs(wanted.speed_m_s) else None

    def _free_m(self, pose: Pose, anchor: Anchor, edge: _Edge, curvature_per_m: float, length_m: float) -> float:
        """How far it can go along an arc before its clearance is used up."""
        if not anchor.has_heading:
            return 0.0
        swing = 1 + abs(curvature_per_m) * self._reach_m
        """The corners move by up to so many times the axle's way."""

        def along(far_m: float) -> tuple[Floats, Floats, Floats]:
            far_m = math.copysign(min(far_m, math.tau / max(abs(curvature_per_m), 1e-9)), length_m)
            steps_m = distances(far_m * swing) / swing
            corners = pose.to_odom(swept(self._corners, curvature_per_m, steps_m))
            return abs(steps_m), edge.gaps_m(anchor.to_map(corners)), clearance_m(anchor.accuracy_at(corners).max(1))

        steps_m, gaps_m, needed_m = along(abs(length_m))
        spare_m = gaps_m - needed_m
        if (spare_m > 0).all():
            return math.inf
        if first := int((spare_m <= 0).argmax()):
            free_m = float(np.interp(0, spare_m[[first, first - 1]], steps_m[[first, first - 1]]))
            if free_m * swing > _ARRIVED_M:
                return free_m

        # Within its clearance, it may creep along an arc that leads out of that and never nearer to the edge.
        _, gaps_m, _ = along(_WAY_OUT_M)
        clear = np.flatnonzero(gaps_m[1:] > needed_m[0] + _NO_NEARER_M) + 1
        leads_out = gaps_m[0] > 0 and len(clear) and gaps_m[: clear[0] + 1].min() >= gaps_m[0] - _NO_NEARER_M
        return STEP_M if leads_out else 0.0
