"""Pictures in, `<stage>/boxes` out: one node for every detector."""

import json
import os
from collections.abc import Callable
from typing import Any

from fieldbot_core.drawing import draw_boxes
from fieldbot_core.stages import Pace
from fieldbot_core.values import Picture, Pixels
from fieldbot_machine.nodes import detections
from fieldbot_machine.nodes.picture_feed import OVERLAY_SEGMENT_MIB, PictureFeed
from fieldbot_machine.ros import outgoing
from fieldbot_machine.ros.node import LATCHED, StageNode, run_node
from fieldbot_perception.detector import stage_detector

_NICENESS = 3
"""A long inference yields to the short steps from a picture to the steering command."""


class DetectorNode(StageNode):
    def __init__(self, stage: str) -> None:
        super().__init__(f"{stage}_detector")
        settings = getattr(self.settings, stage)
        self._detector = stage_detector(stage, self.settings)
        self.health.values |= {"model": settings.model, "backend": self._detector.backend.name}
        self._boxes = self.outlet(f"{stage}/boxes")
        self._detections = self.outlet(f"{stage}/detections", detections.TYPE) if detections.AVAILABLE else None
        self.outlet(f"{stage}/classes", qos=LATCHED).send({"data": json.dumps(self._detector.manifest.classes)})
        PictureFeed(self, stage, self._process, Pace(settings.max_hz))

    def _process(self, picture: Picture, header: Any) -> Callable[[Pixels], None]:
        boxes, classes = self._detector.detect(picture), self._detector.manifest.classes
        self._boxes.send(outgoing.boxes(header, boxes))
        if self._detections:
            self._detections.send(detections.detections(header, boxes, classes))
        return lambda pixels: draw_boxes(pixels, boxes, classes)


def main(stage: str) -> None:
    os.nice(_NICENESS)
    run_node(lambda: DetectorNode(stage), OVERLAY_SEGMENT_MIB)
