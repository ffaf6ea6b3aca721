"""From film boxes to tool commands: the map, the planner and the saved file, kept in step."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from fieldbot_core.camera import Camera
from fieldbot_core.causes import Cause, Reason
from fieldbot_core.errors import InputError
from fieldbot_core.field_settings import TOP_SPEED_M_S
from fieldbot_core.poses import Pose, PoseHistory
from fieldbot_core.settings import Settings
from fieldbot_core.values import Boxes, Drive, Fix, ToolCommand
from fieldbot_nav.pickup.film_map import FilmMap
from fieldbot_nav.pickup.planner import PickPlanner
from fieldbot_nav.pickup.scrap import Scrap
from fieldbot_nav.pickup.sightings import MAX_RANGE_M
from fieldbot_nav.pickup.store import MapStore

_SAVE_EVERY_S = 0.15
_FIX_EVERY_M = 0.5
_MOST_WAITING, _MOST_UNSAVED = 60, 10_000


class Picker:
    def __init__(
        self, settings: Settings, poses: PoseHistory, map_file: Path, cameras: Sequence[str] = ("down",)
    ) -> None:
        self._settings, self._poses = settings, poses
        self.map = FilmMap(settings.pickup.merge_m)
        self.planner = PickPlanner(settings)
        self.store = MapStore(map_file)
        self.unplaced = 0
        """Pictures that were dropped for want of odometry."""
        self._waiting: deque[tuple[str, Boxes, Camera, float]] = deque()
        self._placed: dict[str, Pose | Reason] = {
            name: Reason(Cause.NO_INPUT, f"the {name} camera") for name in cameras
        }
        """By camera: the pose of its newest picture, or why there is none."""
        self._views: dict[str, tuple[Pose, float, float]] = {}
        """By camera: where it last looked from, and the right and left edge of the strip that it sees."""
        self._last_fix = np.full(2, np.inf)
        self._keep_m = MAX_RANGE_M
        self._gone: deque[Scrap] = deque(maxlen=_MOST_UNSAVED)
        self._unsaved: deque[Scrap] = deque(maxlen=_MOST_UNSAVED)
        self._disk_fault: Reason | None = None
        self._area_m2 = 0.0
        self._saved_s = self._now_s = -math.inf

    @property
    def request(self) -> Drive | Reason:
        """For the gate: a speed limit, with the time up to which every camera's pictures are placed."""
        if self._disk_fault:
            return self._disk_fault
        stamps_s = []
        for placed in self._placed.values():
            if isinstance(placed, Reason):
                return placed
            stamps_s.append(placed.stamp_s)
        return Drive(min(stamps_s), min(self.planner.speed_limit_m_s, TOP_SPEED_M_S))

    def add_boxes(self, boxes: Boxes, camera: Camera, now_s: float, name: str = "down") -> None:
        captured = replace(boxes, stamp_s=boxes.stamp_s - self._settings.camera(name).delay_s)
        self._waiting.append((name, captured, camera, now_s))
        self._place_waiting(now_s)

    def add_fix(self, fix: Fix) -> None:
        if pose := self._poses.at(fix.stamp_s):
            antenna = pose.to_odom(np.array([self._settings.gnss.x_m, self._settings.gnss.y_m]))
            if math.dist(antenna, self._last_fix) >= _FIX_EVERY_M:
                self._last_fix = antenna
                self.store.add_fix(fix.stamp_s, antenna[0], antenna[1], fix.latitude_deg, fix.longitude_deg)

    def tick(self, now_s: float, permitted: bool) -> list[ToolCommand]:
        self._now_s = now_s
        self._place_waiting(now_s)
        pose = self._poses.at(now_s)
        commands = []
        if pose:
            commands = self.planner.update(pose, self.map.scraps, permitted)
        else:
            self.planner.tool.halt()
        if abs(now_s - self._saved_s) >= _SAVE_EVERY_S:
            self._save(self.map.release(pose, self._keep_m) if pose else [])
        return commands

    def close(self) -> None:
        self._place_waiting(math.inf)
        remaining, self.map.scraps = self.map.scraps, []
        self._save(remaining)
        self.store.close()

    def _place_waiting(self, now_s: float) -> None:
        """A picture waits for odometry from after its capture, since interpolation beats a guess."""
        while self._waiting:
            name, boxes, camera, arrived_s = self._waiting[0]
            newest = self._poses.latest
            patient = abs(now_s - arrived_s) < self._settings.pickup.odom_wait_s and len(self._waiting) < _MOST_WAITING
            if patient and (newest is None or newest.stamp_s < boxes.stamp_s):
                return
            self._waiting.popleft()
            if pose := self._poses.at(boxes.stamp_s):
                self._gone += self.map.update(boxes, camera, pose)
                self._survey(name, camera, pose)
                self._placed[name] = pose
            else:
                self.unplaced += 1
                self._placed[name] = Reason(Cause.NO_ODOMETRY, name)

    def _survey(self, name: str, camera: Camera, pose: Pose) -> None:
        """Adds the ground that came into view since the last picture, and keeps scraps for as long as they matter."""
        width, height = camera.lens.size
        edges = camera.to_ground(np.array([[0, 0.5], [1, 0.5], [0.5, 0], [0.5, 1]]) * (width, height) - 0.5)
        edges = edges[np.linalg.norm(edges - camera.position[:2], axis=1) < MAX_RANGE_M]
        if len(edges):
            (rear_m, right_m), (front_m, left_m) = edges.min(axis=0), edges.max(axis=0)
            last = self._views[name][0] if name in self._views else None
            driven_m = math.hypot(pose.x_m - last.x_m, pose.y_m - last.y_m) if last else math.inf
            self._views[name] = pose, right_m, left_m
            shared_m = sum(
                max(min(left_m, left) - max(right_m, right), 0)
                for other, (_, right, left) in self._views.items()
                if other < name
            )
            self._area_m2 += max(left_m - right_m - shared_m, 0) * min(front_m - rear_m, driven_m)
        tool = self.planner.tool
        reach_m = max(math.hypot(*camera.position[:2]), abs(tool.rear_m), abs(tool.front_m))
        self._keep_m = max(self._keep_m, MAX_RANGE_M + reach_m)

    def _save(self, finished: list[Scrap]) -> None:
        """What cannot be written waits for the next try, and until one succeeds the machine is held."""
        for scrap in finished:
            self.planner.finish(scrap, self._now_s)
        self._saved_s = self._now_s
        self._unsaved += finished
        try:
            self.store.save([*self.map.scraps, *self._unsaved], self._gone, float(self._area_m2))
        except InputError as error:
            self._disk_fault = error.reason("film map")
            raise
        self._unsaved.clear()
        self._gone.clear()
        self._disk_fault = None
