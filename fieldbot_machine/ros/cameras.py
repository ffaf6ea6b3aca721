"""Each camera's pictures, received once for all stages of a process."""

from collections.abc import Callable
from typing import Any

from fieldbot_machine.ros.filling import message_class
from fieldbot_machine.ros.images import capture_from_message, node_converter
from fieldbot_machine.ros.ports import NEWEST
from fieldbot_machine.values import Capture


class Cameras:
    def __init__(self, node: Any, spinner: Any) -> None:
        """The `node` subscribes, in the thread of its `spinner`."""
        self._node, self._spinner = node, spinner
        self._takers: dict[str, list[Callable[[Capture], None]]] = {}

    def listen(self, topic: str, type_name: str, take: Callable[[Capture], None]) -> None:
        """From any thread. `take` must return at once."""
        node_converter()  # A cv_bridge that does not work ends the launch.
        self._spinner.create_task(self._subscribe, topic, message_class(type_name), take)

    def _subscribe(self, topic: str, kind: Any, take: Callable[[Capture], None]) -> None:
        if topic not in self._takers:
            self._node.create_subscription(kind, topic, lambda message: self._hand_out(topic, message), NEWEST)
        self._takers.setdefault(topic, []).append(take)

    def _hand_out(self, topic: str, message: Any) -> None:
        capture = capture_from_message(message)
        for take in self._takers[topic]:
            take(capture)
