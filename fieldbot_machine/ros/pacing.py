"""How far a node has got. In a replay or a simulation the clock waits for this, so slowness changes nothing."""

from collections.abc import Callable
from typing import Any

from fieldbot_machine.ros import json_forms
from fieldbot_machine.ros.filling import message_class
from fieldbot_machine.ros.forms import STRING
from fieldbot_machine.ros.incoming import seconds
from fieldbot_machine.ros.ports import RELIABLE, Outlet
from fieldbot_machine.values import Capture

PROGRESS, END = "pacing/progress", "pacing/end"
_AWAITED = ("image_raw", "mask", "boxes", "guidance", "drive")


def is_awaited(usual: str) -> bool:
    return usual.rpartition("/")[2] in _AWAITED


class Progress:
    """By topic, the newest stamp that the node has taken and the newest that it has sent; and when it last ticked."""

    def __init__(self, node: Any, stage: str, on_end: Callable[[], None]) -> None:
        self._node, self._outlet = node, Outlet(node, PROGRESS, STRING)
        self._state: dict[str, Any] = {"stage": stage, "took": {}, "sent": {}, "ticked_s": None, "report": None}
        node.create_subscription(message_class(STRING), END, lambda _: on_end(), RELIABLE)
        node.every(0.2, self._send)

    def sent(self, usual: str, value: Any) -> None:
        if is_awaited(usual):
            self._state["sent"][usual] = value.stamp_s

    def took(self, usual: str, message: Any) -> None:
        if is_awaited(usual):
            self._state["took"][usual] = (
                message.stamp_s if isinstance(message, Capture) else seconds(message.header.stamp)
            )
            self._send()

    def ticked(self, now_s: float) -> None:
        if now_s != self._state["ticked_s"]:
            self._state["ticked_s"] = now_s
            self._send()

    def end(self, report: dict[str, object]) -> None:
        self._state["report"] = report
        self._send()

    def _send(self) -> None:
        self._outlet.send(json_forms.text(self._state | {"now_s": self._node.now_s}))
