"""The zones around the machine in which an obstacle slows or stops it, and how far the cameras let it go."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fieldbot_core.camera import Camera
from fieldbot_core.causes import Cause, Reason
from fieldbot_core.poses import Pose
from fieldbot_core.settings import Settings
from fieldbot_core.values import Drive, Floats
from fieldbot_nav.safety.limits import speed_to_stop_within, stopping_m
from fieldbot_nav.safety.placement import Obstacles
from fieldbot_nav.safety.seen_ground import SeenGround
from fieldbot_nav.safety.sweep import STEP_M, Footprint, distances, passed, swept
from fieldbot_nav.safety.tracks import ObstacleTracker, Track

SLOW_ZONE = 2.0
"""As a multiple of the stop zone, in length at the working speed and beside the machine."""
_PRESENT_S = 1.0
"""For this long after its last box, an obstacle keeps the gate from engaging."""


@dataclass(frozen=True)
class Slow:
    speed_m_s: float
    reason: Reason


def stop_zone_m(settings: Settings, speed_m_s: float, age_s: float) -> float:
    """Its length."""
    return settings.zones.margin_m + stopping_m(settings, speed_m_s, age_s)


def sees_people(camera: Camera, settings: Settings) -> bool:
    """At least from the waist down, where the stop zone ends at the working speed."""
    x_m = settings.vehicle.body.front_m + stop_zone_m(settings, settings.steering.speed_m_s, 0)
    return bool(camera.shows(camera.to_pixels(np.array([x_m, 0, 1.0]))))


class Zones:
    """Each source has its own tracks, so one camera's empty picture never erases what another has seen."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._braking_m_s2 = settings, settings.vehicle.body.braking_m_s2
        self._body, self._seen = Footprint.of(settings), SeenGround()
        self._trackers: dict[str, ObstacleTracker] = defaultdict(lambda: ObstacleTracker(settings.zones))
        self._views: dict[str, tuple[Floats, float, float]] = {}
        """By source: the ground in view, and how far it reaches behind and ahead of the machine."""
        self._directions, self._curvature_per_m = [1], 0.0

    def add(self, source: str, obstacles: Obstacles, pose: Pose) -> None:
        self._trackers[source].update(obstacles, pose)
        self._seen.add(obstacles.view, pose)
        if source not in self._views or self._views[source][0] is not obstacles.view:
            rear_m, front_m = _along_centreline(obstacles.view)
            self._views[source] = obstacles.view, self._body.rear_x_m - rear_m, front_m - self._body.front_x_m

    def carry_over(self, before: Pose, after: Pose) -> None:
        self._seen = SeenGround()
        for tracker in self._trackers.values():
            tracker.carry_over(before, after)

    def steer(self, wanted: Drive, rolling_m_s: float) -> None:
        """The zones lie the way that the machine is to go, and the way that it still rolls."""
        speeds = [wanted.speed_m_s, rolling_m_s] if abs(rolling_m_s) > 0.1 else [wanted.speed_m_s]
        self._directions = list(dict.fromkeys(-1 if speed < 0 else 1 for speed in speeds))
        self._curvature_per_m = wanted.curvature_per_m

    def stop(self, speed_m_s: float, now_s: float, only_present: bool = False) -> Reason | None:
        """With `only_present`, obstacles that have been lost from view do not count."""
        for source, tracker, track in self._in_stop_zone(speed_m_s, now_s):
            if not only_present or abs(tracker.stamp_s - track.seen_s) <= _PRESENT_S:
                return Reason(Cause.OBSTACLE, source, {"label": track.label, "zone": "stop"})
        if self._view_m <= 0:
            return Reason(Cause.NO_REAR_VIEW if self._directions[0] < 0 else Cause.NO_VIEW)
        return None

    def clear_stop_zone(self, speed_m_s: float, now_s: float, pose: Pose) -> None:
        """Whoever engages the machine vouches for the ground near it that the cameras have lost or never seen."""
        for _, tracker, track in list(self._in_stop_zone(speed_m_s, now_s)):
            tracker.tracks.remove(track)
        reach_m = SLOW_ZONE * stop_zone_m(self._settings, max(speed_m_s, self._settings.steering.speed_m_s), 0)
        self._seen.add(self._body.grown(reach_m, reach_m, SLOW_ZONE * self._settings.zones.side_m).corners, pose)

    def slow(self, speed_m_s: float, working_m_s: float) -> Slow | None:
        zones, limits = self._settings.zones, []
        reach_m = SLOW_ZONE * stop_zone_m(self._settings, max(speed_m_s, working_m_s), 0)
        for source, tracker in self._trackers.items():
            for track in self._within(tracker.tracks, reach_m, SLOW_ZONE * zones.side_m):
                reason = Reason(Cause.OBSTACLE, source, {"label": track.label, "zone": "slow"})
                limits.append(Slow(zones.slow_speed_m_s, reason))
        if (within_view := self._speed_within(self._view_m)) < working_m_s:
            limits.append(Slow(within_view, Reason(Cause.SHORT_VIEW)))
        return min(limits, key=lambda limit: limit.speed_m_s, default=None)

    def unseen(self, pose: Pose, working_m_s: float) -> Slow | None:
        """The speed from which the machine can stop on ground that has been seen; zero at that ground's edge."""
        if not self._views:
            return None
        reach_m = stopping_m(self._settings, working_m_s, self._settings.gate.max_age_s)
        steps_m = distances(self._directions[0] * (reach_m + 2 * STEP_M))
        path = swept(self._body.outline, self._curvature_per_m, steps_m)
        is_clear = self._seen.covers(pose.to_odom(path)) | self._body.touches(path[:, :, None])
        first = is_clear.all(axis=1).argmin()
        if is_clear.all() or (speed_m_s := self._speed_within(abs(steps_m[first]) - 2 * STEP_M)) >= working_m_s:
            return None
        side = "left" if self._body.outline[~is_clear[first], 1].mean() > 0 else "right"
        return Slow(speed_m_s, Reason(Cause.UNSEEN_GROUND, details={"side": side}))

    @property
    def _view_m(self) -> float:
        """How far the cameras see the way to go. With no camera, it may go forwards alone."""
        if self._directions[0] < 0:
            return max((behind_m for _, behind_m, _ in self._views.values()), default=0)
        return max((ahead_m for _, _, ahead_m in self._views.values()), default=np.inf)

    def _speed_within(self, distance_m: float) -> float:
        delay_s = self._settings.zones.reaction_s + self._settings.gate.max_age_s
        return speed_to_stop_within(distance_m, self._braking_m_s2, delay_s)

    def _in_stop_zone(self, speed_m_s: float, now_s: float) -> Iterator[tuple[str, ObstacleTracker, Track]]:
        for source, tracker in self._trackers.items():
            reach_m = stop_zone_m(self._settings, speed_m_s, now_s - tracker.stamp_s)
            for track in self._within(tracker.tracks, reach_m, self._settings.zones.side_m):
                yield source, tracker, track

    def _within(self, tracks: list[Track], reach_m: float, aside_m: float) -> list[Track]:
        """Along the steered arc, and straight on, since the steering may straighten at any time."""
        if not tracks:
            return []
        corners, is_within = np.vstack([track.in_base for track in tracks]), np.zeros(len(tracks), bool)
        margin_m = self._settings.zones.margin_m
        for direction in self._directions:
            zone = self._body.grown(margin_m * (direction > 0), margin_m * (direction < 0), aside_m)
            for curvature_per_m in {0.0, self._curvature_per_m}:
                places = passed(corners, curvature_per_m, distances(direction * reach_m))
                is_within |= zone.touches(places.reshape(len(places), len(tracks), -1, 2)).any(axis=0)
        return [track for track, within in zip(tracks, is_within, strict=True) if within]


def _along_centreline(view: Floats) -> tuple[float, float]:
    """The least and the greatest x at which the view's outline crosses the machine's centreline."""
    start, end = view, np.roll(view, 1, axis=0)
    crossing = (start[:, 1] > 0) != (end[:, 1] > 0)
    start, end = start[crossing], end[crossing]
    x_m = start[:, 0] + (end - start)[:, 0] * start[:, 1] / (start - end)[:, 1]
    return float(x_m.min(initial=0)), float(x_m.max(initial=0))
