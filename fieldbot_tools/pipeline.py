"""The driving stages wired together in one process, as the nodes wire them over topics."""

from collections.abc import Callable
from typing import Any

from fieldbot_core.poses import Pose, PoseHistory
from fieldbot_core.rig import Rig
from fieldbot_core.settings import Settings
from fieldbot_core.values import Drive, Fix, Halt, PickTarget, ToolCommand
from fieldbot_machine.ros import outgoing
from fieldbot_machine.ros.markers import markers
from fieldbot_nav.lanes.navigator import Navigator
from fieldbot_nav.pickup.picker import Picker
from fieldbot_nav.safety.gate import NAVIGATION, ODOMETRY, PEOPLE, PICKUP
from fieldbot_nav.safety.zones import Outlook, Zones, outlook
from fieldbot_tools.perceiving import Seen
from fieldbot_tools.reports.run_writer import RunWriter

ToGate = Callable[[str, Drive | Pose | Outlook | Halt, float], None]


class Pipeline:
    def __init__(
        self, settings: Settings, rigs: dict[str, Rig], writer: RunWriter, to_gate: ToGate = lambda *_: None
    ) -> None:
        self._settings, self._rigs, self.writer, self._to_gate = settings, rigs, writer, to_gate
        self.poses = PoseHistory()
        self._navigator, self._zones = Navigator(settings, self.poses), Zones(settings)
        self.picker = Picker(settings, self.poses, writer.folder / "film.sqlite") if "film" in writer.stages else None
        self._in_the_way: Halt | None = None
        self._people_stops = 0

    def add(self, event: Seen | Pose | Fix, now_s: float) -> None:
        if isinstance(event, Pose):
            self.poses.add(event)
            self.writer.add_pose(event)
            self._to_gate(ODOMETRY, event, now_s)
        elif isinstance(event, Seen):
            self._add_seen(event, now_s)
        elif self.picker:
            self.picker.add_fix(event)

    def tick(self, now_s: float, permitted: bool) -> list[ToolCommand]:
        if self.picker is None:
            return []
        commands = self.picker.tick(now_s, permitted)
        self._to_gate(PICKUP, self.picker.request, now_s)
        frames = self._settings.frames
        for command in commands:
            if isinstance(command, PickTarget):
                message = outgoing.tool_command(command, frames.odom, frames.base)[1]
                self.writer.add_message("planned/target", now_s, message)
        return commands

    def close(self, source: str, notes: list[str], figures: dict[str, Any]) -> dict[str, Any]:
        people = {"people_stops": self._people_stops} if "people" in self.writer.stages else {}
        return self.writer.close(source, notes, people | figures, self.picker.store.path if self.picker else None)

    def _add_seen(self, seen: Seen, now_s: float) -> None:
        camera, stamp_s = self._rigs[seen.camera].camera(seen.picture.size), seen.picture.stamp_s
        if "people" in seen.boxes:
            self._look_out(outlook(seen.boxes["people"], camera, self._settings), now_s)
        if self.picker and "film" in seen.boxes:
            self.picker.add_boxes(seen.boxes["film"], camera, now_s)
            if not self.writer.brief:
                self.writer.add_message(
                    "film/map", stamp_s, markers(self.picker.map.scraps, stamp_s, self._settings.frames.odom)
                )
        if seen.mask is None:
            self.writer.add_picture(seen, seen.fault or "")
            return
        guidance = self._navigator.update(seen.mask, camera)
        self._to_gate(NAVIGATION, guidance.request, now_s)
        halts = (each.reason for each in (self._in_the_way, guidance.request) if isinstance(each, Halt))
        self.writer.add_road(seen, camera, guidance.lane, guidance.measured, seen.fault or next(halts, ""))

    def _look_out(self, seen: Outlook, now_s: float) -> None:
        """Counts the times that someone would stop a machine at its working speed."""
        self._to_gate(PEOPLE, seen, now_s)
        self._zones.add(seen)
        verdict = self._zones.verdict(self._settings.steering.speed_m_s, now_s)
        self._people_stops += isinstance(verdict, Halt) and self._in_the_way is None
        self._in_the_way = verdict if isinstance(verdict, Halt) else None
