"""`appliance/boxes` in, `line/decisions` out."""

import json
from typing import Any

from fieldbot_core.errors import InputError
from fieldbot_machine.nodes.camera_feed import PictureSize
from fieldbot_machine.nodes.event_outlet import EventOutlet
from fieldbot_machine.ros import incoming
from fieldbot_machine.ros.node import LATCHED, StageNode, run_node
from fieldbot_watch.line import Line


class LineNode(StageNode):
    def __init__(self) -> None:
        super().__init__("line", ("dry_run",))
        self._classes: list[str] = []
        self._line = Line(self.settings.line, self._classes)
        self._decisions = EventOutlet(self, "line/decisions", self.settings.line.folder, self.settings.line.quota_mb)
        self._pictures = PictureSize(self, "appliance")
        self.listen("appliance/classes", self._on_classes, LATCHED)
        self.listen("appliance/boxes", self._on_boxes)
        self.health.need("appliance/boxes")

    def close(self) -> None:
        for decision in self._line.close():
            self._decisions.send(decision)

    def _on_classes(self, message: Any) -> None:
        self._classes[:] = json.loads(message.data)

    def _on_boxes(self, message: Any) -> None:
        boxes = incoming.boxes(message)
        if not set(boxes.class_ids.tolist()) <= set(range(len(self._classes))):
            raise InputError("a box has a class that appliance/classes has not named")
        for decision in self._line.update(boxes, self._pictures.size):
            self._decisions.send(decision)


def main() -> None:
    run_node(LineNode)
