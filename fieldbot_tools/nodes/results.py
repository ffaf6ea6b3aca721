"""Collects what the stages' nodes publish for each picture, and writes it to a run folder."""

from pathlib import Path
from typing import Any

from fieldbot_core.camera import Camera
from fieldbot_core.ros import incoming
from fieldbot_core.ros.images import mask_from_message
from fieldbot_core.ros.node import StageNode
from fieldbot_tools.recordings.events import Shot
from fieldbot_tools.reports.run_writer import RunWriter


class ResultListener:
    def __init__(self, node: StageNode, cameras: dict[str, Camera], folder: Path) -> None:
        self._cameras = cameras
        self.writer = RunWriter(folder, node.settings, list(cameras))
        self._newest: dict[str, Any] = {}
        for topic in ("road/mask", "road/offset", "road/path", "film/boxes"):
            node.listen(topic, lambda message, topic=topic: self._newest.update({topic: message}))  # type: ignore[misc]

    def write(self, shot: Shot, status: str) -> bool:
        """Returns False, and writes nothing, while the picture's results have not all come."""
        picture = shot.picture
        own = {
            topic: message
            for topic, message in self._newest.items()
            if abs(incoming.seconds(message.header.stamp) - picture.stamp_s) < 1e-6
        }
        if shot.camera == "down":
            if "film/boxes" in own:
                self.writer.add_boxes(picture, incoming.boxes(own["film/boxes"]), ["film"])
            return "film/boxes" in own
        path = own.get("road/path")
        if path is None or "road/mask" not in own or (path.poses and "road/offset" not in own):
            return False
        lane = incoming.lane(own["road/offset"], path) if path.poses else None
        self.writer.add_road(picture, self._cameras["front"], mask_from_message(own["road/mask"]), lane, None, status)
        return True
