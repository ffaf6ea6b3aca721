"""From a road mask to a request for the wheels."""

from dataclasses import dataclass

from fieldbot_core.camera import Camera
from fieldbot_core.causes import Cause, Reason
from fieldbot_core.poses import Pose, PoseHistory
from fieldbot_core.settings import Settings
from fieldbot_core.values import Drive, Lane, Mask
from fieldbot_nav.lanes.fit import RoadFitter
from fieldbot_nav.lanes.ground_view import GroundView
from fieldbot_nav.lanes.steering import ROW_END, misalignment, steer
from fieldbot_nav.lanes.tracker import LaneTracker, moved

LANE_LOST = Reason(Cause.LANE_LOST)
NO_ODOMETRY = Reason(Cause.NO_ODOMETRY, "front")


@dataclass(frozen=True)
class Guidance:
    stamp_s: float
    lane: Lane | None
    measured: bool
    """The picture showed the lane; otherwise odometry carried it on."""
    request: Drive | Reason


class Navigator:
    def __init__(self, settings: Settings, poses: PoseHistory) -> None:
        self.settings, self._poses = settings, poses
        self._tracker = LaneTracker(settings.lane)
        self._fitter: RoadFitter | None = None

    def update(self, mask: Mask, camera: Camera, engaged: bool = False) -> Guidance:
        if self._fitter is None or self._fitter.ground.camera is not camera:
            self._fitter = RoadFitter(GroundView(camera, self.settings.lane))
        pose = self._poses.at(mask.stamp_s - self.settings.front.delay_s)
        lane = self._tracker.update(mask.stamp_s, self._fitter.fit(mask), pose)
        return Guidance(mask.stamp_s, lane, self._tracker.measured, self._request(mask.stamp_s, lane, pose, engaged))

    def _request(self, stamp_s: float, lane: Lane | None, pose: Pose | None, engaged: bool) -> Drive | Reason:
        newest = self._poses.latest
        if lane is None:
            return ROW_END if self._tracker.at_row_end else LANE_LOST
        if pose is None or newest is None:
            return NO_ODOMETRY
        present = moved(lane, pose, newest) if newest.stamp_s > pose.stamp_s else lane
        if not engaged and (askew := misalignment(present, self.settings.steering)):
            return askew
        return steer(present, stamp_s, self.settings)
