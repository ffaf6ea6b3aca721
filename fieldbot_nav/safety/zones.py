"""The zones around the machine in which an obstacle slows or stops it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fieldbot_core.camera import Camera
from fieldbot_core.causes import Cause, Reason
from fieldbot_core.poses import Pose
from fieldbot_core.settings import Settings
from fieldbot_nav.safety.limits import speed_to_stop_within
from fieldbot_nav.safety.placement import Obstacles
from fieldbot_nav.safety.tracks import ObstacleTracker, Track

_SLOW_ZONE = 2.0
"""As a multiple of the stop zone, in length at the working speed and beside the machine."""
_PRESENT_S = 1.0
"""For this long after its last box, an obstacle keeps the gate from engaging."""


@dataclass(frozen=True)
class Slow:
    speed_m_s: float
    reason: Reason


def sees_people(camera: Camera, settings: Settings) -> bool:
    """At least from the waist down, where the stop zone ends at the working speed."""
    x_m = settings.vehicle.body.front_m + Zones(settings).stop_distance_m(settings.steering.speed_m_s, 0)
    return bool(camera.shows(camera.to_pixels(np.array([x_m, 0, 1.0]))))


class Zones:
    """Each source has its own tracks, so one camera's empty picture never erases what another has seen."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._body = settings, settings.vehicle.body
        tool = settings.suction.x_m if settings.pickup.tool == "suction" else settings.gantry.x_m
        self._rear_m = min(0, settings.steering.implement_x_m, tool) - settings.zones.margin_m
        self._trackers: dict[str, ObstacleTracker] = defaultdict(lambda: ObstacleTracker(settings.zones))
        self._views_m: dict[str, float] = {}

    def add(self, source: str, obstacles: Obstacles, pose: Pose) -> None:
        self._trackers[source].update(obstacles, pose)
        self._views_m[source] = _view_ahead_m(obstacles) - self._body.front_m

    def carry_over(self, before: Pose, after: Pose) -> None:
        for tracker in self._trackers.values():
            tracker.carry_over(before, after)

    def stop_distance_m(self, speed_m_s: float, age_s: float) -> float:
        zones = self._settings.zones
        braking_m = speed_m_s**2 / (2 * self._body.braking_m_s2)
        return zones.margin_m + speed_m_s * (max(age_s, 0) + zones.reaction_s) + braking_m

    def stop(self, speed_m_s: float, now_s: float, only_present: bool = False) -> Reason | None:
        """With `only_present`, obstacles that have been lost from view do not count."""
        for source, tracker, track in self._in_stop_zone(speed_m_s, now_s):
            if not only_present or abs(tracker.stamp_s - track.seen_s) <= _PRESENT_S:
                return Reason(Cause.OBSTACLE, source, {"label": track.label, "zone": "stop"})
        return Reason(Cause.NO_VIEW) if max(self._views_m.values(), default=1) <= 0 else None

    def clear_stop_zone(self, speed_m_s: float, now_s: float) -> None:
        """Whoever engages the machine vouches for the ground that the cameras have lost."""
        for _, tracker, track in list(self._in_stop_zone(speed_m_s, now_s)):
            tracker.tracks.remove(track)

    def slow(self, speed_m_s: float, working_m_s: float) -> Slow | None:
        zones, limits = self._settings.zones, []
        reach_m = _SLOW_ZONE * self.stop_distance_m(max(speed_m_s, working_m_s), 0)
        for source, tracker in self._trackers.items():
            for track in tracker.tracks:
                if self._is_within(track, reach_m, _SLOW_ZONE * zones.side_m):
                    reason = Reason(Cause.OBSTACLE, source, {"label": track.label, "zone": "slow"})
                    limits.append(Slow(zones.slow_speed_m_s, reason))
        if self._views_m:
            delay_s = zones.reaction_s + self._settings.gate.max_age_s
            within_view = speed_to_stop_within(max(self._views_m.values()), self._body.braking_m_s2, delay_s)
            if within_view < working_m_s:
                limits.append(Slow(within_view, Reason(Cause.SHORT_VIEW)))
        return min(limits, key=lambda limit: limit.speed_m_s, default=None)

    def _in_stop_zone(self, speed_m_s: float, now_s: float) -> Iterator[tuple[str, ObstacleTracker, Track]]:
        for source, tracker in self._trackers.items():
            reach_m = self.stop_distance_m(speed_m_s, now_s - tracker.stamp_s)
            for track in tracker.tracks:
                if self._is_within(track, reach_m, self._settings.zones.side_m):
                    yield source, tracker, track

    def _is_within(self, track: Track, ahead_m: float, aside_m: float) -> bool:
        rear, right, front, left = track.extent
        beside_m = max(right, -left) - self._body.width_m / 2
        return rear <= self._body.front_m + ahead_m and front >= self._rear_m and beside_m <= aside_m


def _view_ahead_m(obstacles: Obstacles) -> float:
    """The furthest x at which the view's outline crosses the machine's centreline."""
    start, end = obstacles.view, np.roll(obstacles.view, 1, axis=0)
    crossing = (start[:, 1] > 0) != (end[:, 1] > 0)
    start, end = start[crossing], end[crossing]
    return float((start[:, 0] + (end - start)[:, 0] * start[:, 1] / (start - end)[:, 1]).max(initial=0))
