"""A profile that runs as nodes, on a clock that this process sends.

The clock waits for the nodes and never runs ahead of real time, so a slow computer makes a run longer, not different.
"""

import json
import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from std_srvs.srv import SetBool

from fieldbot_core.errors import InputError
from fieldbot_machine import topics
from fieldbot_machine.graph import Surroundings, Topic, Wiring
from fieldbot_machine.ros import outgoing
from fieldbot_machine.ros.filling import message_class
from fieldbot_machine.ros.forms import STRING, form_of
from fieldbot_machine.ros.node import SettingsNode
from fieldbot_machine.ros.pacing import END, PROGRESS, is_awaited
from fieldbot_machine.ros.ports import Outlet
from fieldbot_machine.runner import LONGEST_STEP_S, Reports
from fieldbot_machine.sharing import by_node

_START_UP_S, _MATCHING_S, _ANSWER_S = 120.0, 1.0, 3.0
_STEP_S = 0.02
_SENSORS = ("odom", "fix", "imu/data", "image_raw", "camera_info", "fault")
_HERE = ""
"""This process's name among the stages."""


class RemoteRunner:
    def __init__(
        self,
        node: SettingsNode,
        signals: list[int],
        renamed: dict[str, str],
        graph: Sequence[Wiring],
        around: Surroundings,
    ) -> None:
        graph = by_node(graph)
        self._node, self._signals, self._graph, self._around = node, signals, graph, around
        node.settings = around.settings.model_copy(update={"topics": renamed})
        self.now_s, self._due_s = -math.inf, 0.0
        self._readers = Counter(each.topic.name for wiring in graph for each in wiring.inputs)
        self._written = {topic.name for wiring in graph for topic in wiring.outputs}
        self._outlets = {name: node.outlet(name) for name in self._readers if name.endswith(_SENSORS)}
        self._clock, self._end = node.outlet("clock"), Outlet(node, END, STRING)
        self._transforms = node.outlet("tf") if form_of("tf", node.settings).is_installed else None
        self._engage = node.create_client(SetBool, topics.ENGAGE.name)
        self._progress: dict[str, Any] = {_HERE: {"took": {}, "sent": {}}}
        self._awaited = [
            (wiring.name, each.topic.name) for wiring in graph for each in wiring.inputs if is_awaited(each.topic.name)
        ]
        self._given_up: set[tuple[str, str, float]] = set()
        node.create_subscription(message_class(STRING), PROGRESS, self._on_progress, 200)

    def listen(self, topic: Topic, callback: Callable[[Any], None]) -> None:
        read, awaited = form_of(topic.name, self._node.settings).read, is_awaited(topic.name)
        if read is None or topic.name not in self._written:
            return

        def receive(message: Any) -> None:
            callback(value := read(message, self._around))
            if awaited:
                self._progress[_HERE]["took"][topic.name] = value.stamp_s

        self._node.listen(topic.name, receive)
        if awaited:
            self._awaited.append((_HERE, topic.name))

    def advance(self, now_s: float) -> None:
        jumps = not 0 <= now_s - self.now_s <= LONGEST_STEP_S
        if self.now_s == -math.inf:
            self.now_s = now_s
            self._await_nodes()
        end_s = min(now_s, self.now_s + LONGEST_STEP_S)
        while self.now_s + 1.5 * _STEP_S < end_s:
            self._move_clock(self.now_s + _STEP_S)
            self.settle()
        self._move_clock(now_s)
        if jumps:  # A picture must not reach a node before the time does.
            self._spin(lambda: all(abs(self._progress[each.name]["now_s"] - now_s) < 1e-5 for each in self._graph))

    def send(self, topic: Topic, value: Any) -> None:
        settings, write = self._node.settings, form_of(topic.name, self._node.settings).write
        outlet = self._transforms if topic == topics.MAP_LINK else self._outlets.get(topic.name)
        if write and outlet:
            outlet.send(write(value, settings) or {})
        if is_awaited(topic.name):
            self._progress[_HERE]["sent"][topic.name] = value.stamp_s
        if topic == topics.ODOM and self._transforms:
            self._transforms.send(outgoing.pose_transform(value, settings.frames))

    def settle(self) -> None:
        """A message that is lost, or that a node has refused, is given up after a while."""
        if not self._spin(lambda: self._pending() <= self._given_up and self._timers_have_run()):
            self._given_up = self._pending()
        if self._signals:
            raise KeyboardInterrupt

    def engage(self) -> None:
        self._spin(self._engage.call_async(SetBool.Request(data=True)).done)

    def close(self) -> Reports:
        self._end.send({"data": ""})
        stages = [wiring.name for wiring in self._graph]
        self._spin(lambda: all(self._progress.get(name, {}).get("report") is not None for name in stages))
        self._spin(lambda: False, 0.2)  # For their last words on other topics.
        return {name: report for name in stages if (report := self._progress.get(name, {}).get("report")) is not None}

    def _on_progress(self, message: Any) -> None:
        progress = json.loads(message.data)
        self._progress[progress["stage"]] = progress

    def _await_nodes(self) -> None:
        def are_up() -> bool:
            return (
                len(self._progress) > len(self._graph)
                and all(outlet.listeners >= self._listeners(name) for name, outlet in self._outlets.items())
                and (self._engage.service_is_ready() or not any(wiring.services for wiring in self._graph))
            )

        if not self._spin(lambda: are_up() or bool(self._signals), _START_UP_S):
            raise InputError(f"the other nodes did not come up within {_START_UP_S:g} s")
        if self._signals:
            raise KeyboardInterrupt
        self._spin(lambda: False, _MATCHING_S)  # They may not have found each other yet.

    def _listeners(self, name: str) -> int:
        """Nodes that share a process receive each picture together."""
        return 1 if name.endswith("image_raw") and self._node.settings.nodes.share_process else self._readers[name]

    def _move_clock(self, now_s: float) -> None:
        self._due_s = max(self._due_s, time.monotonic() - 0.2) + min(max(now_s - self.now_s, 0), 2 * _STEP_S)
        self._spin(lambda: False, self._due_s - time.monotonic())
        self.now_s = now_s
        self._clock.send({"clock": outgoing.time(now_s)})

    def _pending(self) -> set[tuple[str, str, float]]:
        """Each stage that has yet to take the newest stamp on one of its topics."""
        sent = {name: stamp_s for progress in self._progress.values() for name, stamp_s in progress["sent"].items()}
        return {
            (stage, name, sent[name])
            for stage, name in self._awaited
            if name in sent and abs(self._progress[stage]["took"].get(name, math.inf) - sent[name]) > 1e-5
        }

    def _timers_have_run(self) -> bool:
        """A timer on the sent clock may fall between two of its steps."""
        return all(
            abs(self.now_s - (self._progress[wiring.name]["ticked_s"] or 0)) <= _STEP_S * (0.5 if timer.steady else 2.5)
            for wiring in self._graph
            for timer in wiring.timers[:1]
        )

    def _spin(self, done: Callable[[], bool], limit_s: float = _ANSWER_S) -> bool:
        end_s = time.monotonic() + limit_s
        while not done():
            if (left_s := end_s - time.monotonic()) <= 0:
                return False
            self._node.spinner.spin_once(timeout_sec=min(left_s, 0.02))
        return True
