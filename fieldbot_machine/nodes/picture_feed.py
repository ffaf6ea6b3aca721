"""What the nodes that read a camera share."""

from collections.abc import Callable
from typing import Any

from fieldbot_core.errors import InputError
from fieldbot_core.stages import CAMERA_OF, Pace
from fieldbot_core.stamps import is_straggler, wrong_clock
from fieldbot_core.values import Picture, Pixels
from fieldbot_machine.ros import outgoing
from fieldbot_machine.ros.images import node_converter, picture_from_message
from fieldbot_machine.ros.incoming import seconds
from fieldbot_machine.ros.node import NEWEST, StageNode
from fieldbot_machine.ros.topics import picture_topics
from fieldbot_perception.picture_check import PictureCheck

OVERLAY_SEGMENT_MIB = 16
Process = Callable[[Picture, Any], Callable[[Pixels], None]]
"""Publishes the result for a picture and its header, and returns how to draw it."""


class PictureFeed:
    """Feeds a stage. Each result follows a `<stage>/picture_info`, against which a calibration is checked.

    A picture that is not to be driven by still gets its result, and `<stage>/fault` tells the gate why.
    """

    def __init__(self, node: StageNode, stage: str, process: Process, pace: Pace | None = None) -> None:
        self._node, self._process, self._pace = node, process, pace
        self._camera = CAMERA_OF[stage]
        self._convert, self._check = node_converter(), PictureCheck(self._camera)
        self._info, self._overlay = node.outlet(f"{stage}/picture_info"), node.outlet(f"{stage}/overlay")
        self._faults = node.outlet(f"{stage}/fault")
        self._last_s: float | None = None
        topics = picture_topics(self._camera, getattr(node.settings, self._camera))
        for topic, type_name in topics.items():
            node.listen(topic, self._on_picture, NEWEST, type_name)
        node.health.need(next(iter(topics)).removesuffix("/compressed"))

    def _on_picture(self, message: Any) -> None:
        stamp_s = seconds(message.header.stamp)
        if is_straggler(stamp_s, self._last_s):
            self._node.health.dropped += stamp_s != self._last_s
            return
        self._last_s = stamp_s
        if self._pace is None or self._pace.takes(stamp_s):
            try:
                self._feed(picture_from_message(message, self._convert), message.header)
            except InputError as error:
                self._faults.send({"data": f"the {self._camera} camera: {error}"})
                raise

    def _feed(self, picture: Picture, header: Any) -> None:
        flaw, clock = self._check.fault(picture), wrong_clock(picture.stamp_s, self._node.now_s)
        self._node.health.warning = f"the {self._camera} camera has {clock}" if clock else flaw
        if self._node.health.warning:
            self._faults.send({"data": self._node.health.warning})
        self._info.send({"header": header, "width": picture.size[0], "height": picture.size[1]})
        draw = self._process(picture, header)
        self._node.health.values["age (s)"] = f"{self._node.now_s - picture.stamp_s:.3f}"
        if self._overlay.wanted:
            pixels = picture.pixels.copy()
            draw(pixels)
            self._overlay.send(outgoing.image(header, pixels))
