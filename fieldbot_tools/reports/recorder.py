"""Listens to a running profile and writes its folder: the same files for replay and for the simulator."""

import json
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from fieldbot_core.camera import Camera
from fieldbot_core.causes import Cause, Reason
from fieldbot_core.config import save_settings
from fieldbot_core.explanations import explain
from fieldbot_core.jobs import Job, of_kind
from fieldbot_core.poses import Pose
from fieldbot_core.settings import Settings
from fieldbot_core.values import Boxes, Frame, Mask
from fieldbot_core.view import View
from fieldbot_machine import topics
from fieldbot_machine.graph import Topic, Wiring
from fieldbot_machine.runner import Runner
from fieldbot_machine.stages.pickup import RUN_MAP
from fieldbot_machine.values import Classes, Event
from fieldbot_nav.lanes.navigator import Guidance
from fieldbot_tools.reports.film_files import film_notes, write_film_files
from fieldbot_tools.reports.gate_log import GateLog
from fieldbot_tools.reports.lane_log import LaneLog
from fieldbot_tools.reports.overlays import Overlays, Scene
from fieldbot_tools.reports.results_bag import ResultsBag

FORMAT_VERSION = 1
_FILES = ("summary.json", "config.yaml", "report.html", "overlay.mp4", "run.mcap")
_FILES_OF = {
    "road": ("lane.csv",),
    "film": ("film.csv", "film.geojson", RUN_MAP),
    "excavator": ("events.jsonl", "events.1.jsonl", "snapshots/events-*.jpg"),
    "appliance": ("decisions.jsonl", "decisions.1.jsonl", "snapshots/decisions-*.jpg"),
}
_TARGETS = topics.tool_commands("pick")[0]


def run_files(jobs: Sequence[Job]) -> list[str]:
    return [*_FILES, *dict.fromkeys(name for job in jobs for name in _FILES_OF.get(job.kind, ()))]


def has_summary(folder: Path) -> bool:
    return (folder / "summary.json").exists()


def optical_frame(camera: str) -> str:
    return f"{camera}_optical"


class Recorder:
    def __init__(
        self,
        runner: Runner,
        graph: Sequence[Wiring],
        jobs: Sequence[Job],
        settings: Settings,
        folder: Path,
        brief: bool,
    ) -> None:
        self._runner, self._jobs, self._folder = runner, jobs, folder
        self._topics = {topic for wiring in graph for topic in wiring.outputs}
        save_settings(settings, folder / "config.yaml")
        self.gate = GateLog(lambda: runner.now_s) if topics.STATUS in self._topics else None
        self.map_file = folder / RUN_MAP if of_kind(jobs, "film") else None
        self._lanes = LaneLog(folder / "lane.csv", settings.lane.row_spacing_m) if of_kind(jobs, "road") else None
        self._bag = None if brief else ResultsBag(folder / "run.mcap", settings)
        self._overlays = None if brief else Overlays(folder, jobs, settings)
        self.pictures: Counter[str] = Counter()
        """By camera."""
        self._scenes: dict[str, Scene] = {}
        self._guidance: Guidance | None = None
        self._boxes: dict[Job, Boxes] = {}
        self._classes: dict[Job, Sequence[str]] = {}
        self._film: Counter[str] = Counter(pictures=0, boxes=0)
        self._events: Counter[str] = Counter()
        self._views: dict[str, View] = {}
        self._listen()

    def add_pose(self, pose: Pose) -> None:
        if self._bag:
            self._bag.add_pose(self._runner.now_s, pose)

    def add_frame(self, frame: Frame, camera: Camera | None) -> None:
        self._scenes[frame.camera] = Scene(frame, camera)
        if self._bag and camera:
            self._bag.add_camera(self._runner.now_s, optical_frame(frame.camera), camera)

    def flush(self) -> None:
        """Once the stages have done their work on the frames."""
        if self.gate:
            self.gate.count_time()
        for name, scene in self._scenes.items():
            if self._lanes and name == Job.usual("road").camera:
                self._add_lane(self._lanes, scene)
            if self._overlays:
                self._overlays.add(scene, self.pictures[name], self._boxes, self._classes)
            self.pictures[name] += 1
        self._scenes, self._guidance = {}, None

    def close(self, source: str, notes: list[str], figures: dict[str, Any]) -> dict[str, Any]:
        """After the stages have closed their own files. Returns the summary."""
        frames = self.pictures[self._jobs[0].camera]
        summary = {"format_version": FORMAT_VERSION, "source": source, "notes": notes, "frames": frames}
        summary |= self._lanes.close() if self._lanes else {}
        summary |= self.gate.figures(bool(of_kind(self._jobs, "people"))) if self.gate else {}
        for topic in self._topics & {topics.EVENTS, topics.DECISIONS}:
            summary[topic.name.rpartition("/")[2]] = dict(self._events) or None
        if corrections := {name: found for name, view in self._views.items() if (found := view.deviations)}:
            summary["corrections"] = corrections
        summary |= figures
        if self.map_file:
            summary["film"] = dict(self._film) | write_film_files(self.map_file, self._folder)
            summary["notes"] = [*notes, *film_notes(self.map_file)]
        if self._bag and self._overlays:
            from fieldbot_tools.reports.page import write_report  # Matplotlib takes a second to load.

            self._bag.close()
            write_report(self._folder, summary, *self._overlays.close())
        (self._folder / "summary.json").write_text(json.dumps(summary, indent=2) + "\n", encoding="utf-8")
        return summary

    def _listen(self) -> None:
        self._follow(topics.MASK, self._add_mask)
        self._follow(topics.GUIDANCE, partial(setattr, self, "_guidance"), [topics.PATH.name, topics.OFFSET.name])
        self._follow(topics.FILM_MAP)
        self._follow(topics.VIEWS, lambda view: self._views.update({view.camera: view}))
        self._follow(_TARGETS, kept_as=["planned/target"])
        if self.gate:
            self._follow(topics.STATUS, self.gate.add)
        for topic in (topics.EVENTS, topics.DECISIONS):
            self._follow(topic, self._add_event)
        for job in self._jobs:
            self._follow(topics.fault(job), partial(self._add_fault, job), [])
            self._follow(topics.classes(job), partial(self._add_classes, job), [])
            self._follow(topics.boxes(job), partial(self._add_boxes, job))

    def _follow(self, topic: Topic, callback: Any = None, kept_as: Sequence[str] | None = None) -> None:
        """`kept_as` are its names in the bag, if not its own."""

        def receive(value: object) -> None:
            if callback:
                callback(value)
            for name in [topic.name] if kept_as is None else kept_as:
                if self._bag:
                    self._bag.write(name, self._runner.now_s, value)

        if topic in self._topics:
            self._runner.listen(topic, receive)

    def _add_mask(self, mask: Mask) -> None:
        if scene := self._scenes.get(Job.usual("road").camera):
            scene.mask = mask

    def _add_fault(self, job: Job, reason: Reason) -> None:
        if scene := self._scenes.get(job.camera):
            scene.caption, scene.badness = explain(reason), 1.0

    def _add_classes(self, job: Job, classes: Classes) -> None:
        self._classes[job] = classes.names

    def _add_boxes(self, job: Job, boxes: Boxes) -> None:
        self._boxes[job] = boxes
        if job.kind == "film":
            self._film.update(pictures=1, boxes=len(boxes))

    def _add_event(self, event: Event) -> None:
        self._events[event.entry.get("process") or f"{event.entry['label']} {event.entry['kind']}"] += 1

    def _add_lane(self, lanes: LaneLog, scene: Scene) -> None:
        """The status says why the machine would not drive at full speed, with the lane's own reasons first."""
        assert self.gate
        guidance, gate = self._guidance, self.gate.status
        own = guidance.request if guidance and isinstance(guidance.request, Reason) else None
        reason = own or (gate.reason if gate.state.may_move else gate.refusal)
        if own and own.cause is Cause.NO_ODOMETRY and gate.occupied:
            reason = Reason(Cause.OBSTACLE, details={"label": "obstacle", "zone": "stop"})
        status = scene.caption or (explain(reason) if reason else "")
        scene.lane = lane = guidance.lane if guidance else None
        scene.badness += lanes.add(scene.frame.picture.stamp_s, lane, bool(guidance and guidance.measured), status)
        scene.caption = f"offset {lane.offset_m * 100:+.0f} cm  {status}" if lane else status
