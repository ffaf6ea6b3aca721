"""The stages wired together in one process, as the nodes wire them over topics."""

from pathlib import Path
from typing import Any

from fieldbot_core.poses import Pose, PoseHistory
from fieldbot_core.rig import Rig
from fieldbot_core.ros import outgoing
from fieldbot_core.settings import Settings
from fieldbot_core.values import Drive, Fix, Halt, PickTarget, Picture, ToolCommand
from fieldbot_nav.navigator import Navigator
from fieldbot_nav.pickup.markers import markers
from fieldbot_nav.pickup.picker import Picker
from fieldbot_nav.safety.gate import NAVIGATION, PICKUP
from fieldbot_perception.detector import Detector
from fieldbot_perception.segmenter import Segmenter
from fieldbot_tools.recordings.events import Shot
from fieldbot_tools.reports.run_writer import RunWriter


class Pipeline:
    def __init__(self, settings: Settings, rigs: dict[str, Rig], folder: Path) -> None:
        self._settings, self._rigs = settings, rigs
        self.poses = PoseHistory()
        road, film = settings.road, settings.film
        self._segmenter = Segmenter(road.model, road.threads) if "front" in rigs else None
        self._detector = Detector(film.model, film.threads, film.min_score, film.input_px) if "down" in rigs else None
        self._navigator = Navigator(settings, self.poses)
        self.picker = Picker(settings, self.poses, folder / "film.sqlite") if self._detector else None
        self.writer = RunWriter(folder, settings, list(rigs))
        self.requests: dict[str, Drive | Halt] = {}
        """What each source last asked of the gate."""

    def add(self, event: Shot | Pose | Fix, now_s: float) -> None:
        if isinstance(event, Pose):
            self.poses.add(event)
            self.writer.add_pose(event)
        elif isinstance(event, Fix):
            if self.picker:
                self.picker.add_fix(event)
        elif event.camera == "front":
            self._steer(event.picture)
        else:
            self._find_film(event.picture, now_s)

    def tick(self, now_s: float, permitted: bool) -> list[ToolCommand]:
        if self.picker is None:
            return []
        commands = self.picker.tick(now_s, permitted)
        self.requests[PICKUP] = self.picker.request
        frames = self._settings.frames
        for command in commands:
            if isinstance(command, PickTarget):
                self.writer.add_message(
                    "planned/target", now_s, outgoing.tool_command(command, frames.odom, frames.base)[1]
                )
        return commands

    def close(self, source: str, notes: list[str], figures: dict[str, Any]) -> dict[str, Any]:
        return self.writer.close(source, notes, figures, self.picker.store.path if self.picker else None)

    def _steer(self, picture: Picture) -> None:
        assert self._segmenter
        camera = self._rigs["front"].camera(picture.size)
        mask = self._segmenter.segment(picture)
        guidance = self._navigator.update(mask, camera)
        request = self.requests[NAVIGATION] = guidance.request
        self.writer.add_road(
            picture, camera, mask, guidance.lane, guidance.measured, request.reason if isinstance(request, Halt) else ""
        )

    def _find_film(self, picture: Picture, now_s: float) -> None:
        assert self._detector
        assert self.picker
        camera = self._rigs["down"].camera(picture.size)
        boxes = self._detector.detect(picture)
        self.picker.add_boxes(boxes, camera, now_s)
        self.writer.add_boxes(picture, boxes, self._detector.manifest.classes)
        self.writer.add_message(
            "film/map", picture.stamp_s, markers(self.picker.map.scraps, picture.stamp_s, self._settings.frames.odom)
        )
