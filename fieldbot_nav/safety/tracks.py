"""Keeps one camera's obstacles in `odom`, so that evidence adds up and whoever is lost from view is still there."""

import itertools
import math
from dataclasses import dataclass, field

import cv2
import numpy as np

from fieldbot_core.poses import Pose
from fieldbot_core.settings import ZoneSettings
from fieldbot_core.values import Floats
from fieldbot_nav.safety.placement import Obstacles

_SLACK_M, _SLACK_SHARE = 0.5, 0.2
"""How far two boxes of a thing that stands still may be placed apart: in metres, and as a share of its distance."""
_WALK_M_S, _LONGEST_WALK_S = 2.0, 0.5
_KEPT_WITHIN_M, _MOST_TRACKS = 40.0, 200
_LONGEST_LOOK_S, _VANISHED_S = 0.5, 0.5


@dataclass(eq=False)
class Track:
    label: str
    corners: Floats
    """As an obstacle's, but in `odom`."""
    seen_s: float
    evidence: float = 0.0
    """The sum of its scores."""
    missed_s: float = 0.0
    """How long its place has been in view since its last box."""
    in_base: Floats = field(default_factory=lambda: np.empty((0, 2)))
    """The six corners that count, in `base_link` at the time of the newest picture."""


class ObstacleTracker:
    def __init__(self, settings: ZoneSettings) -> None:
        self._settings = settings
        self.tracks: list[Track] = []
        self.stamp_s = math.inf
        """Of the newest picture."""

    def update(self, obstacles: Obstacles, pose: Pose) -> None:
        """`pose` is the one at the picture's time."""
        look_s = min(max(obstacles.stamp_s - self.stamp_s, 0), _LONGEST_LOOK_S)
        self.stamp_s = obstacles.stamp_s
        places = [pose.to_odom(each.corners) for each in obstacles.found]
        matches = self._match(places, pose)
        for index, (obstacle, corners) in enumerate(zip(obstacles.found, places, strict=True)):
            if index not in matches:
                self.tracks.append(Track(obstacle.label, corners, self.stamp_s))
            track = matches.get(index) or self.tracks[-1]
            track.label, track.corners, track.seen_s, track.missed_s = obstacle.label, corners, self.stamp_s, 0.0
            track.evidence += obstacle.score
        distances_m = {}
        for track in self.tracks:
            corners = pose.to_base(track.corners)
            if track.seen_s != self.stamp_s and _shows(obstacles.view, corners[2:4].mean(axis=0)):
                track.missed_s += look_s
            # No nearer box will correct the range of someone who has vanished, so the worst is assumed.
            corners = track.in_base = corners[[0, 1, 2, 3, -2, -1] if self._has_vanished(track) else [0, 1, 2, 3, 0, 1]]
            distance_m = float(np.linalg.norm(corners, axis=1).min())
            if track.seen_s == self.stamp_s or (distance_m < _KEPT_WITHIN_M and not self._is_refuted(track)):
                distances_m[track] = distance_m
        self.tracks = sorted(distances_m, key=distances_m.__getitem__)[:_MOST_TRACKS]

    def carry_over(self, before: Pose, after: Pose) -> None:
        """Odometry has jumped between the two. Everything stays where it was as seen from the machine."""
        for track in self.tracks:
            track.corners = after.to_odom(before.to_base(track.corners))

    def _has_vanished(self, track: Track) -> bool:
        return track.missed_s > _VANISHED_S and not self._may_be_forgotten(track)

    def _is_refuted(self, track: Track) -> bool:
        return self._may_be_forgotten(track) and track.missed_s > (self._settings.clear_s or 0)

    def _may_be_forgotten(self, track: Track) -> bool:
        return self._settings.clear_s is not None and track.evidence < self._settings.sure_score

    def _match(self, places: list[Floats], pose: Pose) -> dict[int, Track]:
        """The track of each place that has one, closest pairs first."""
        pairs = []
        nears = [corners[:2].mean(axis=0).tolist() for corners in places]
        for track, (index, near) in itertools.product(self.tracks, enumerate(nears)):
            walk_m = _WALK_M_S * min(abs(self.stamp_s - track.seen_s), _LONGEST_WALK_S)
            reach_m = _SLACK_M + _SLACK_SHARE * math.dist(near, (pose.x_m, pose.y_m)) + walk_m
            if (gap_m := math.dist(near, (track.corners[0] + track.corners[1]) / 2)) <= reach_m:
                pairs.append((gap_m, index, track))
        matches: dict[int, Track] = {}
        for _, index, track in sorted(pairs, key=lambda pair: pair[0]):
            if index not in matches and track not in matches.values():
                matches[index] = track
        return matches


def _shows(view: Floats, point: Floats) -> bool:
    return cv2.pointPolygonTest(view, point.tolist(), False) >= 0
