"""From a road mask to a request for the wheels."""

from dataclasses import dataclass

from fieldbot_core.camera import Camera
from fieldbot_core.poses import PoseHistory
from fieldbot_core.settings import Settings
from fieldbot_core.values import Drive, Halt, Lane, Mask
from fieldbot_nav.lanes.fit import RoadFitter
from fieldbot_nav.lanes.ground_view import GroundView
from fieldbot_nav.lanes.steering import ROW_END, steer
from fieldbot_nav.lanes.tracker import LaneTracker, moved

LANE_LOST = Halt("no lane in view")
NO_ODOMETRY = Halt("no odometry at the picture's time")


@dataclass(frozen=True)
class Guidance:
    lane: Lane | None
    measured: bool
    request: Drive | Halt


class Navigator:
    def __init__(self, settings: Settings, poses: PoseHistory) -> None:
        self._settings, self._poses = settings, poses
        self._tracker = LaneTracker(settings.lane)
        self._fitter: RoadFitter | None = None

    def update(self, mask: Mask, camera: Camera) -> Guidance:
        if self._fitter is None or self._fitter.ground.camera is not camera:
            self._fitter = RoadFitter(GroundView(camera, self._settings.lane))
        pose, newest = self._poses.at(mask.stamp_s - self._settings.front.delay_s), self._poses.latest
        lane = self._tracker.update(mask.stamp_s, self._fitter.fit(mask), pose)
        request: Drive | Halt
        if lane is None:
            request = ROW_END if self._tracker.at_row_end else LANE_LOST
        elif pose is None or newest is None:
            request = NO_ODOMETRY
        else:
            present = moved(lane, pose, newest) if newest.stamp_s > pose.stamp_s else lane
            request = steer(present, mask.stamp_s, self._settings.steering, self._settings.vehicle.accel_m_s2)
        return Guidance(lane, self._tracker.measured, request)
