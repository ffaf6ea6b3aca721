"""From film boxes to tool commands: the map, the planner and the saved file, kept in step."""

import math
from collections import deque
from dataclasses import replace
from pathlib import Path

import numpy as np

from fieldbot_core.camera import Camera
from fieldbot_core.errors import InputError
from fieldbot_core.poses import Pose, PoseHistory
from fieldbot_core.settings import Settings
from fieldbot_core.values import Boxes, Drive, Fix, Halt, ToolCommand
from fieldbot_nav.pickup.film_map import FilmMap
from fieldbot_nav.pickup.planner import PickPlanner
from fieldbot_nav.pickup.scrap import Scrap
from fieldbot_nav.pickup.sightings import MAX_RANGE_M
from fieldbot_nav.pickup.store import MapStore

NO_PICTURES = Halt("no picture from the down camera has been placed yet")
NO_ODOMETRY = Halt("no odometry for the film map")
_SAVE_EVERY_S = 0.15
_FIX_EVERY_M = 0.5
_MOST_WAITING, _MOST_UNSAVED = 60, 10_000


class Picker:
    def __init__(self, settings: Settings, poses: PoseHistory, map_file: Path) -> None:
        self._settings, self._poses = settings, poses
        self.map = FilmMap(settings.pickup.merge_m)
        self.planner = PickPlanner(settings)
        self.store = MapStore(map_file)
        self.unplaced = 0
        """Pictures that were dropped for want of odometry."""
        self._waiting: deque[tuple[Boxes, Camera, float]] = deque()
        self._placed: Pose | Halt = NO_PICTURES
        self._last_view: Pose | None = None
        self._last_fix = np.full(2, np.inf)
        self._keep_m = MAX_RANGE_M
        self._gone: deque[Scrap] = deque(maxlen=_MOST_UNSAVED)
        self._unsaved: deque[Scrap] = deque(maxlen=_MOST_UNSAVED)
        self._disk_fault: Halt | None = None
        self._area_m2 = 0.0
        self._saved_s = self._now_s = -math.inf

    @property
    def request(self) -> Drive | Halt:
        """For the gate: a speed limit with the time of the newest placed picture."""
        if self._disk_fault:
            return self._disk_fault
        if isinstance(self._placed, Halt):
            return self._placed
        return Drive(self._placed.stamp_s, min(self.planner.speed_limit_m_s, self._settings.steering.speed_m_s))

    def add_boxes(self, boxes: Boxes, camera: Camera, now_s: float) -> None:
        self._waiting.append((replace(boxes, stamp_s=boxes.stamp_s - self._settings.down.delay_s), camera, now_s))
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
            self.planner.tool.halt(now_s)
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
            boxes, camera, arrived_s = self._waiting[0]
            newest = self._poses.latest
            patient = abs(now_s - arrived_s) < self._settings.pickup.odom_wait_s and len(self._waiting) < _MOST_WAITING
            if patient and (newest is None or newest.stamp_s < boxes.stamp_s):
                return
            self._waiting.popleft()
            if pose := self._poses.at(boxes.stamp_s):
                self._gone += self.map.update(boxes, camera, pose)
                self._survey(camera, pose)
                self._placed = pose
            else:
                self.unplaced += 1
                self._placed = NO_ODOMETRY

    def _survey(self, camera: Camera, pose: Pose) -> None:
        """Adds the ground that came into view since the last picture, and keeps scraps for as long as they matter."""
        width, height = camera.lens.size
        edges = camera.to_ground(np.array([[0, 0.5], [1, 0.5], [0.5, 0], [0.5, 1]]) * (width, height) - 0.5)
        edges = edges[np.linalg.norm(edges - camera.position[:2], axis=1) < MAX_RANGE_M]
        if len(edges):
            length_m, width_m = np.ptp(edges, axis=0)
            last = self._last_view
            self._area_m2 += width_m * min(
                length_m, math.hypot(pose.x_m - last.x_m, pose.y_m - last.y_m) if last else math.inf
            )
        self._last_view = pose
        tool = self.planner.tool
        self._keep_m = MAX_RANGE_M + max(math.hypot(*camera.position[:2]), abs(tool.rear_m), abs(tool.front_m))

    def _save(self, finished: list[Scrap]) -> None:
        """What cannot be written waits for the next try, and until one succeeds the machine is held."""
        for scrap in finished:
            self.planner.finish(scrap, self._now_s)
        self._saved_s = self._now_s
        self._unsaved += finished
        try:
            self.store.save([*self.map.scraps, *self._unsaved], self._gone, float(self._area_m2))
        except InputError as error:
            self._disk_fault = Halt(str(error))
            raise
        self._unsaved.clear()
        self._gone.clear()
        self._disk_fault = None
