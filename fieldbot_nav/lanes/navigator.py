"""From a road mask to a request for the wheels."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fieldbot_core.camera import Camera
from fieldbot_core.causes import Cause, Reason
from fieldbot_core.poses import Pose, PoseHistory
from fieldbot_core.settings import Settings
from fieldbot_core.values import Drive, Floats, Lane, Mask
from fieldbot_nav.lanes.fit import RoadFit, RoadFitter
from fieldbot_nav.lanes.ground_view import GroundView
from fieldbot_nav.lanes.steering import ROW_END, cautious_aim_m, misalignment, steer
from fieldbot_nav.lanes.tracker import LaneTracker, moved

LANE_LOST = Reason(Cause.LANE_LOST)
NO_ODOMETRY = Reason(Cause.NO_ODOMETRY, "front")
_REMOUNTED_RAD = math.radians(0.4)


@dataclass(frozen=True)
class Guidance:
    stamp_s: float
    lane: Lane | None
    measured: bool
    """The picture showed the lane; otherwise odometry carried it on."""
    request: Drive | Reason


@dataclass(frozen=True)
class Sight:
    """One mask, and where odometry had the machine as its picture was taken."""

    mask: Mask
    fitter: RoadFitter
    pose: Pose | None
    is_remounted: bool = False
    """The camera's mount has just been corrected, so what was learned through the old one is in doubt."""
    from_m: float = -math.inf
    """Ground nearer than this is known to have no rows."""

    @property
    def stamp_s(self) -> float:
        return self.mask.stamp_s

    @cached_property
    def fit(self) -> RoadFit | None:
        return self.fitter.fit(self.mask, self.from_m)


class Navigator:
    def __init__(self, settings: Settings, poses: PoseHistory) -> None:
        self.settings, self._poses = settings, poses
        self.tracker = LaneTracker(settings.lane)
        self._fitter: RoadFitter | None = None
        self._turn: Floats | None = None
        """Of the camera through which the tracker has learned its lane."""

    @property
    def latest(self) -> Pose:
        """For as long as sights have a pose."""
        assert self._poses.latest
        return self._poses.latest

    def update(self, mask: Mask, camera: Camera, engaged: bool = False) -> Guidance:
        return self.follow(self.look(mask, camera, mask.stamp_s - self.settings.front.delay_s), engaged)

    def look(self, mask: Mask, camera: Camera, captured_s: float) -> Sight:
        if self._fitter is None or self._fitter.ground.camera is not camera:
            self._fitter = RoadFitter(GroundView(camera, self.settings.lane))
        turn = camera.base_from_optical[:3, :3]
        is_remounted = self._turn is not None and np.linalg.norm(turn - self._turn) > math.sqrt(2) * _REMOUNTED_RAD
        if is_remounted:
            self.tracker.doubt()
        if is_remounted or self._turn is None:
            self._turn = turn
        return Sight(mask, self._fitter, self._poses.at(captured_s), bool(is_remounted))

    def follow(self, sight: Sight, engaged: bool) -> Guidance:
        """Along the nearest lane, until it ends."""
        lane = self.tracker.update(sight.stamp_s, sight.fit, sight.pose)
        lost = ROW_END if self.tracker.at_row_end else LANE_LOST
        request = self.request(sight, lane, engaged, least_ahead_m=cautious_aim_m(lane)) if lane else lost
        return Guidance(sight.stamp_s, lane, self.tracker.measured, request)

    def request(
        self, sight: Sight, lane: Lane, engaged: bool, top_m_s: float = math.inf, least_ahead_m: float = 0.0
    ) -> Drive | Reason:
        if sight.pose is None:
            return NO_ODOMETRY
        present = moved(lane, sight.pose, self.latest) if self.latest.stamp_s > sight.pose.stamp_s else lane
        if not engaged and (askew := misalignment(present, self.settings.steering)):
            return askew
        # A driver who keeps the speed may go faster than is asked.
        least_ahead_m = max(least_ahead_m, self.settings.steering.lookahead_s * self.latest.speed_m_s)
        return steer(present, sight.stamp_s, self.settings, top_m_s, least_ahead_m)
