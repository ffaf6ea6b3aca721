"""A recording's front pictures, each with the path that the machine then took."""

from collections import deque
from dataclasses import dataclass
from pathlib import Path

from fieldbot_core.camera import Camera
from fieldbot_core.errors import InputError, OdometryJumpError
from fieldbot_core.pictures import resize
from fieldbot_core.poses import MAX_GAP_S, Pose, PoseHistory
from fieldbot_core.settings import Settings
from fieldbot_core.values import Frame, Picture, Pixels
from fieldbot_learn.adaptation.driven_path import Leg
from fieldbot_learn.adaptation.path_labels import View
from fieldbot_tools.recordings.opening import open_cameras, replayed_events

_LEAST_GAP_M, _MOST_PICTURES, _MOST_WAITING = 0.2, 400, 30


@dataclass(frozen=True, eq=False)
class _Placed:
    pixels: Pixels
    camera: Camera
    pose: Pose
    leg: Leg
    along_leg_m: float


@dataclass(frozen=True)
class DrivenViews:
    views: list[View]
    driven_m: float
    notes: list[str]


def driven_views(source: Path, settings: Settings, size: tuple[int, int]) -> DrivenViews:
    """Evenly by distance, and scaled to `size`."""
    recording = open_cameras(source, ["front"], "front", settings)
    rig, trail, waiting = recording.rigs["front"], _Trail(size), deque[Picture](maxlen=_MOST_WAITING)
    for event in replayed_events(recording, settings.replay.speed_m_s):
        if isinstance(event, Frame):
            waiting.append(event.picture)
        elif isinstance(event, Pose):
            trail.add_pose(event)
        while waiting and (latest := trail.poses.latest):
            stamp_s = waiting[0].stamp_s - settings.front.delay_s
            if 0 < stamp_s - latest.stamp_s < MAX_GAP_S:
                break
            picture = waiting.popleft()
            trail.add_picture(picture.pixels, rig.camera(picture.size), stamp_s)
    if trail.poses.latest is None:
        raise InputError(
            f"{source} has no odometry, so the path that was driven is unknown; record it, "
            "or set replay.speed_m_s if the drive was straight"
        )
    if not trail.placed:
        raise InputError(f"{source} has no readable picture at a time that its odometry covers; run `fieldbot doctor`")
    courses = ((each, each.leg.course(each.pose, each.along_leg_m)) for each in trail.placed)
    views = [View(each.pixels, each.camera, course) for each, course in courses if course]
    return DrivenViews(views, trail.driven_m, recording.notes)


class _Trail:
    def __init__(self, size: tuple[int, int]) -> None:
        self.poses, self.placed = PoseHistory(), list[_Placed]()
        self._size, self._gap_m, self._due_m = size, _LEAST_GAP_M, 0.0
        self._leg: Leg | None = None
        self._earlier_legs_m = 0.0

    @property
    def driven_m(self) -> float:
        return self._earlier_legs_m + (self._leg.length_m if self._leg else 0.0)

    def add_pose(self, pose: Pose) -> None:
        last = self.poses.latest
        follows = last is not None and abs(pose.stamp_s - last.stamp_s) < MAX_GAP_S
        try:
            self.poses.add(pose)
        except OdometryJumpError:
            follows = False
        except InputError:
            return
        if not (follows and self._leg and self._leg.extend(self.poses.latest or pose)):
            self._earlier_legs_m, self._leg = self.driven_m, Leg(pose)

    def add_picture(self, pixels: Pixels, camera: Camera, stamp_s: float) -> None:
        if not self._leg or self.driven_m < self._due_m or not (pose := self.poses.at(stamp_s)):
            return
        self.placed.append(_Placed(resize(pixels, self._size), camera, pose, self._leg, self._leg.length_m))
        if len(self.placed) > _MOST_PICTURES:
            self.placed, self._gap_m = self.placed[::2], 2 * self.driven_m / _MOST_PICTURES
        self._due_m = self.driven_m + self._gap_m
