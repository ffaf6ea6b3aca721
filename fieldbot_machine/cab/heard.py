"""The newest word on each topic and from each node. The node's thread writes it, and the server's reads it."""

import math
import time
from pathlib import Path
from typing import Any

from fieldbot_core.position import Anchor
from fieldbot_core.values import Adjustment
from fieldbot_core.view import View
from fieldbot_machine import topics
from fieldbot_machine.cab.field_file import field_of
from fieldbot_machine.cab.machine import Machine
from fieldbot_machine.cab.trail import Trail
from fieldbot_machine.graph import Topic
from fieldbot_nav.field.passes import working_width_m
from fieldbot_nav.safety.gate import NAVIGATION, PICKUP

FRESH_S = 1.0
_REPORT_FRESH_S = 3.0
_KEPT_EVENTS = 20


class Heard:
    def __init__(self, machine: Machine) -> None:
        settings, steering = machine.settings, machine.settings.steering
        self.adjustment = Adjustment(-math.inf, steering.speed_m_s, steering.nudge_m)
        self.events: list[dict[str, Any]] = []
        """The newest comes first."""
        self.views: dict[str, View] = {}
        self.anchor: Anchor | None = None
        """The newest that has a heading."""
        self.field = settings.field.name
        self.map_file: Path | None = None
        self.trail = Trail(working_width_m(settings))
        self._keeper = PICKUP if machine.picks else NAVIGATION
        """The node that knows the field."""
        self._values: dict[Topic, tuple[float, Any]] = {}
        self._reports: dict[str, tuple[float, dict[str, Any]]] = {}

    def add(self, topic: Topic, value: Any) -> None:
        self._values[topic] = time.monotonic(), value
        if topic == topics.ODOM and self._keeper == NAVIGATION:
            progress = self.last(topics.PROGRESS)
            self.trail.add_pose(value, self.may_move and (not progress or progress.tool_down), self.anchor)
        elif topic == topics.ANCHOR and value.has_heading:
            self.anchor = value
        elif topic == topics.VIEWS:
            self.views = self.views | {value.camera: value}
        elif topic == topics.ADJUSTMENT and value.stamp_s >= self.adjustment.stamp_s:
            self.adjustment = value
        elif topic in (topics.EVENTS, topics.DECISIONS):
            self.events = [value.entry | {"heard_s": time.time()}, *self.events][:_KEPT_EVENTS]

    def add_report(self, node: str, level: int, message: str, values: dict[str, str]) -> None:
        self._reports[node] = time.monotonic(), {"level": level, "message": message, "values": values}
        if node == self._keeper:
            self.map_file = Path(values["map_file"]) if "map_file" in values else None
            if (field := field_of(self.map_file) if self.map_file else values.get("field") or None) != self.field:
                self.trail.clear()
                self.field = field

    def age_s(self, topic: Topic) -> float:
        return time.monotonic() - self._values.get(topic, (-math.inf, None))[0]

    def last(self, topic: Topic) -> Any:
        return self._values.get(topic, (0, None))[1]

    def fresh(self, topic: Topic, within_s: float = FRESH_S) -> Any:
        return self.last(topic) if self.age_s(topic) <= within_s else None

    def reports(self) -> dict[str, dict[str, Any]]:
        """By node, from `/diagnostics`."""
        return {
            node: report | {"silent": time.monotonic() - heard_s > _REPORT_FRESH_S}
            for node, (heard_s, report) in sorted(self._reports.copy().items())
        }

    @property
    def may_move(self) -> bool:
        return bool(self.last(topics.ENGAGED))
