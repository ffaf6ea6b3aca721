"""`estop` and `override`: true while any publisher holds them. Only the one that pressed can release."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.qos import DurabilityPolicy, QoSProfile

from fieldbot_machine.ros.filling import message_class
from fieldbot_machine.ros.forms import BOOL
from fieldbot_machine.ros.ports import STREAM
from fieldbot_machine.ros.presses import Presses

_LATCHED = QoSProfile(depth=50, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_POLL_S, _DISCOVERY_S = 0.1, 1.0
"""The graph may list a publisher that much later than its first message comes."""


class _Reader:
    """A subscription outside the executor. The events executor of rclpy 7.1 crashes on passing a message's numbers."""

    def __init__(self, node: Any, topic: str, qos: Any) -> None:
        self._kind = message_class(BOOL)
        with node.handle:
            self._handle = rclpy_implementation.Subscription(node.handle, self._kind, topic, qos.get_c_qos_profile())

    def messages(self) -> Iterator[tuple[bool, dict[str, Any]]]:
        while taken := self._handle.take_message(self._kind, False):
            yield taken[0].data, taken[1]

    def close(self) -> None:
        self._handle.destroy_when_not_in_use()


class Switch:
    """Where the messages' numbers cannot show that a press has been released, one of these must:

    - the topic has had only one publisher since the press;
    - every publisher that may have pressed has gone, and a `false` has come since;
    - they are all still there and latched, and when asked again none says `true`.
    """

    def __init__(self, node: Any, topic: str, callback: Callable[[bool], None]) -> None:
        self._node, self._topic, self._callback = node, topic, callback
        self._presses = Presses()
        self._recent: deque[tuple[int, int]] = deque(maxlen=200)
        self._suspects: set[bytes] = set()
        self._pressed_s, self._false_has_come, self._rung = 0.0, False, False
        self._asking: tuple[_Reader, float] | None = None
        # The first matches any publisher. The second brings a latched press to a gate that starts later.
        self._readers = [_Reader(node, topic, qos) for qos in (STREAM, _LATCHED)]
        self._doorbell = node.create_subscription(
            message_class(BOOL), topic, lambda message: self._ring(message.data), STREAM
        )
        node.every(_POLL_S, self._poll)

    def _ring(self, pressed: bool) -> None:
        """The readers may get the message a moment later, and a press must not wait for that."""
        self._read()
        if pressed and not self._presses.held:
            self._rung = True
            self._callback(True)

    def _read(self) -> None:
        for reader in self._readers:
            for pressed, info in reader.messages():
                self._on_message(pressed, info)

    def _on_message(self, pressed: bool, info: Any) -> None:
        if (number := info.get("publication_sequence_number")) is not None:
            if (key := (number, info["source_timestamp"])) in self._recent:
                return
            self._recent.append(key)
        if pressed and not self._presses.held:
            self._suspects = set()
        self._presses.add(pressed, number)
        self._false_has_come = not pressed
        if pressed:
            self._pressed_s = time.monotonic()
            self._stop_asking()
        elif self._presses.held and self._has_one_publisher() and self._presses.follows_every_press(number):
            self._presses.release_all()
        self._callback(self._presses.held)

    def _has_one_publisher(self) -> bool:
        return len(self._suspects) == 1 and set(self._publishers()) == self._suspects and self._matched() <= 1

    def _matched(self) -> int:
        return int(getattr(self._doorbell, "get_publisher_count", int)())

    def _publishers(self) -> dict[bytes, bool]:
        """Whether each is latched."""
        return {
            bytes(info.endpoint_gid): info.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL
            for info in self._node.get_publishers_info_by_topic(self._node.resolve_topic_name(self._topic))
        }

    def _poll(self) -> None:
        self._read()
        if self._rung:  # The readers may also have had that press, and its release, earlier.
            self._rung = False
            self._callback(self._presses.held)
        if not self._presses.held:
            self._stop_asking()
            return
        publishers = self._publishers()
        if time.monotonic() - self._pressed_s < _DISCOVERY_S:
            self._suspects |= set(publishers)
        elif self._false_has_come and (self._suspects.isdisjoint(publishers) or self._none_says_true(publishers)):
            self._presses.release_all()
            self._callback(False)

    def _none_says_true(self, publishers: dict[bytes, bool]) -> bool:
        """A new subscription gets the last word of each latched publisher."""
        if not all(publishers.get(suspect) for suspect in self._suspects):
            return False
        if self._asking is None:
            self._asking = _Reader(self._node, self._topic, _LATCHED), time.monotonic()
        reader, asked_s = self._asking
        if time.monotonic() - asked_s < _DISCOVERY_S:
            return False
        answers = [pressed for pressed, _ in reader.messages()]
        self._stop_asking()
        self._false_has_come = False
        return bool(answers) and not any(answers)

    def _stop_asking(self) -> None:
        if self._asking:
            self._asking[0].close()
        self._asking = None
