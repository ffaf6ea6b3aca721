"""From looks to tool commands: the map, the planner and the field's file, kept in step."""

import itertools
import math
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from fieldbot_core.camera import Camera
from fieldbot_core.causes import Cause, Reason
from fieldbot_core.errors import InputError
from fieldbot_core.field_settings import TOP_SPEED_M_S
from fieldbot_core.poses import Pose, PoseHistory
from fieldbot_core.settings import Settings
from fieldbot_core.values import Boxes, Drive, ToolCommand
from fieldbot_nav.pickup.film_map import FilmMap
from fieldbot_nav.pickup.logbook import Logbook
from fieldbot_nav.pickup.looks import Extent, Look, seen_width_m, view_of
from fieldbot_nav.pickup.planner import PickPlanner
from fieldbot_nav.pickup.records import Kind, Shift, Visit
from fieldbot_nav.pickup.scrap import Scrap
from fieldbot_nav.pickup.sightings import MAX_RANGE_M
from fieldbot_nav.pickup.store import MapStore

_SAVE_EVERY_S, _SYNC_EVERY_S = 0.15, 5.0
_MOST_WAITING = 120


class _Waiting(NamedTuple):
    name: str
    look: Look
    camera: Camera
    trusted: bool
    arrived_s: float


class Picker:
    def __init__(
        self, settings: Settings, poses: PoseHistory, map_file: Path, cameras: Sequence[str] = ("down",)
    ) -> None:
        self._settings, self._poses = settings, poses
        self.store = MapStore(map_file, settings.pickup.merge_m)
        self.map = FilmMap(settings.pickup.merge_m, self.store.next_id(Visit))
        self.planner = PickPlanner(settings)
        self._shift_ids = itertools.count(self.store.next_id(Shift))
        self.log = Logbook(self.store, next(self._shift_ids))
        self._ended_logs: deque[Logbook] = deque()
        self.unplaced = 0
        """Looks that were dropped for want of odometry."""
        self._waiting: deque[_Waiting] = deque()
        self._placed: dict[str, Pose | Reason] = {
            name: Reason(Cause.NO_INPUT, f"the {name} camera") for name in cameras
        }
        """By camera: the pose of its newest picture, or why there is none."""
        self._views: dict[str, Extent | None] = {}
        tool = self.planner.tool
        middle_m = (tool.rear_m + tool.front_m) / 2
        self._tool_line = Extent(middle_m, middle_m, tool.right_m, tool.left_m)
        self._keep_m = MAX_RANGE_M + max(abs(tool.rear_m), abs(tool.front_m))
        self._disk_fault: Reason | None = None
        self._saved_s = self._synced_s = self._now_s = -math.inf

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
        """Boxes that are sure, stamped with their capture time."""
        self.add_look(Look(boxes.stamp_s, boxes.frame, boxes), camera, now_s, name)

    def add_look(self, look: Look, camera: Camera, now_s: float, name: str = "down", trusted: bool = True) -> None:
        """Stamped with its capture time. Only a `trusted` look makes ground count as seen."""
        self._waiting.append(_Waiting(name, look, camera, trusted, now_s))
        self._place_waiting(now_s)

    def tick(self, now_s: float, permitted: bool) -> list[ToolCommand]:
        self._now_s = now_s
        self._place_waiting(now_s)
        pose = self._poses.at(now_s)
        commands = []
        if pose:
            commands = self.planner.update(pose, self.map.scraps, permitted, self.map.hints)
            self.log.add_pose(pose)
        else:
            self.planner.tool.halt()
        self.log.sweep(Kind.WORKED, "", pose, self._tool_line if permitted else None)
        if abs(now_s - self._saved_s) >= _SAVE_EVERY_S:
            self._note(self.map.release(pose, self._keep_m) if pose else [])
            self._save()
        return commands

    def begin_shift(self) -> None:
        """Odometry has jumped, so what was mapped in it lies elsewhere."""
        self._end_shift()
        self._ended_logs.append(self.log)
        self.log = Logbook(self.store, next(self._shift_ids))

    def close(self) -> None:
        self._place_waiting(math.inf)
        self._end_shift()
        try:
            self._save()
        finally:
            self.store.close()

    def _place_waiting(self, now_s: float) -> None:
        """A picture waits for odometry from after its capture, since interpolation beats a guess."""
        while self._waiting:
            name, look, camera, trusted, arrived_s = self._waiting[0]
            newest = self._poses.latest
            patient = abs(now_s - arrived_s) < self._settings.pickup.odom_wait_s and len(self._waiting) < _MOST_WAITING
            if patient and (newest is None or newest.stamp_s < look.stamp_s):
                return
            self._waiting.popleft()
            pose = self._poses.at(look.stamp_s)
            self._placed[name] = pose or Reason(Cause.NO_ODOMETRY, name)
            if look.boxes is None:
                continue
            self.log.sweep(Kind.SEEN, name, pose, view_of(camera) if trusted else None)
            if pose:
                boxes = replace(look.boxes, stamp_s=look.stamp_s)
                self.log.strike(self.map.update(boxes, camera, pose, look.min_score, trusted))
                self._note_view(name, camera)
            else:
                self.unplaced += 1

    def _note_view(self, name: str, camera: Camera) -> None:
        self._keep_m = max(self._keep_m, MAX_RANGE_M + math.hypot(*camera.position[:2]))
        self._views[name], tool = view_of(camera), self._tool_line
        if views := [view for view in self._views.values() if view]:
            self.planner.seen_at_m = sum(float(view.middle[0]) for view in views) / len(views)
        if len(self._views) >= len(self._placed):
            seen_m = round(seen_width_m(views, tool), 2)
            self.log.shift = self.log.shift._replace(tool_m=round(tool.left_m - tool.right_m, 2), tool_seen_m=seen_m)

    def _end_shift(self) -> None:
        self._note(self.map.release())
        self.log.end()

    def _note(self, finished: list[Scrap]) -> None:
        for scrap in finished:
            self.planner.finish(scrap, self._now_s)
        self.log.note(self.map.scraps, finished)

    def _save(self) -> None:
        """Until a try succeeds, the machine is held."""
        self._saved_s = self._now_s
        try:
            while self._ended_logs:
                self._ended_logs[0].save()
                self._ended_logs.popleft()
            self.log.save()
            if abs(self._now_s - self._synced_s) >= _SYNC_EVERY_S:
                self.store.sync()
                self._synced_s = self._now_s
        except InputError as error:
            self._disk_fault = error.reason("film map")
            raise
        self._disk_fault = None
