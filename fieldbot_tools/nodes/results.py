"""Collects what the stages' nodes publish for each picture, and writes it to a run folder."""

from pathlib import Path
from typing import Any

from fieldbot_core.camera import Camera
from fieldbot_core.stages import CAMERA_OF, Pace
from fieldbot_core.values import Frame
from fieldbot_machine.ros import incoming
from fieldbot_machine.ros.images import mask_from_message
from fieldbot_machine.ros.node import StageNode
from fieldbot_perception.bundle import load_bundle
from fieldbot_tools.perceiving import Seen
from fieldbot_tools.reports.run_writer import RunWriter


class ResultListener:
    def __init__(self, node: StageNode, stages: tuple[str, ...], cameras: dict[str, Camera], folder: Path) -> None:
        self._cameras = cameras
        detectors = {stage: getattr(node.settings, stage) for stage in stages if stage != "road"}
        classes = {stage: load_bundle(each.model).manifest.classes for stage, each in detectors.items()}
        self.writer = RunWriter(folder, node.settings, stages, classes)
        self._paces = {stage: Pace(each.max_hz) for stage, each in detectors.items()}
        self._due: dict[str, list[str]] = {}
        self._newest: dict[str, Any] = {}
        for topic in ("road/mask", "road/offset", "road/path", *(f"{stage}/boxes" for stage in detectors)):
            node.listen(topic, lambda message, topic=topic: self._newest.update({topic: message}))  # type: ignore[misc]

    def expect(self, frames: list[Frame]) -> None:
        """Works out which detectors will take each of them."""
        for frame in frames:
            own = [stage for stage in self._paces if CAMERA_OF[stage] == frame.camera]
            self._due[frame.camera] = [stage for stage in own if self._paces[stage].takes(frame.picture.stamp_s)]

    def write(self, frame: Frame, status: str) -> bool:
        """Returns False, and writes nothing, while the picture's results have not all come."""
        camera, picture = frame.camera, frame.picture
        own = {
            topic: message
            for topic, message in self._newest.items()
            if abs(incoming.seconds(message.header.stamp) - picture.stamp_s) < 1e-6
        }
        if any(f"{stage}/boxes" not in own for stage in self._due[camera]):
            return False
        boxes = {stage: incoming.boxes(own[f"{stage}/boxes"]) for stage in self._due[camera]}
        if camera != CAMERA_OF["road"] or "road" not in self.writer.stages:
            self.writer.add_picture(Seen(camera, picture, boxes=boxes), "")
            return True
        path = own.get("road/path")
        if path is None or "road/mask" not in own or (path.poses and "road/offset" not in own):
            return False
        lane = incoming.lane(own["road/offset"], path) if path.poses else None
        seen = Seen(camera, picture, None, mask_from_message(own["road/mask"]), boxes)
        self.writer.add_road(seen, self._cameras[camera], lane, None, status)
        return True
