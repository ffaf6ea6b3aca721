"""What the nodes that read a camera share."""

from collections.abc import Callable
from typing import Any

from fieldbot_core.ros import outgoing
from fieldbot_core.ros.images import node_converter, picture_from_message
from fieldbot_core.ros.incoming import seconds
from fieldbot_core.ros.node import NEWEST, StageNode
from fieldbot_core.ros.topics import picture_topics
from fieldbot_core.values import Picture, Pixels

Process = Callable[[Picture, Any], Callable[[Pixels], None]]
"""Publishes the result for a picture and its header, and returns how to draw it."""


class PictureFeed:
    """Feeds a stage. Each result follows a `<stage>/picture_info`, against which a calibration is checked."""

    def __init__(self, node: StageNode, stage: str, camera: str, process: Process) -> None:
        self._node, self._process = node, process
        self._convert = node_converter()
        self._info, self._overlay = node.outlet(f"{stage}/picture_info"), node.outlet(f"{stage}/overlay")
        self._last_s: float | None = None
        topics = picture_topics(camera, getattr(node.settings, camera))
        for topic, type_name in topics.items():
            node.listen(topic, self._on_picture, NEWEST, type_name)
        node.health.need(next(iter(topics)).removesuffix("/compressed"))

    def _on_picture(self, message: Any) -> None:
        stamp_s = seconds(message.header.stamp)
        if stamp_s and self._last_s is not None and 0 <= self._last_s - stamp_s < 0.5:
            return  # A driver that publishes both raw and compressed sends each picture twice.
        picture = picture_from_message(message, self._convert)
        self._last_s = stamp_s
        self._info.send({"header": message.header, "width": picture.size[0], "height": picture.size[1]})
        draw = self._process(picture, message.header)
        self._node.health.values["age (s)"] = f"{self._node.now_s - stamp_s:.3f}"
        if self._overlay.wanted:
            pixels = picture.pixels.copy()
            draw(pixels)
            self._overlay.send(outgoing.image(message.header, pixels))
