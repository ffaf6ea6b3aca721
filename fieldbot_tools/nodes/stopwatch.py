"""When a topic's messages were sent, by their sender's clock."""

import rclpy

from fieldbot_machine.ros.filling import message_class
from fieldbot_machine.ros.forms import type_of
from fieldbot_machine.ros.incoming import seconds

_KEPT = 100


class Stopwatch:
    """The events executor cannot tell that time, so its node has no executor."""

    def __init__(self, namespace: str, topic: str) -> None:
        self._node, self._kind = rclpy.create_node("stopwatch", namespace=namespace), message_class(type_of(topic))
        self._subscription = self._node.create_subscription(self._kind, topic, lambda _: None, _KEPT)

    def take(self) -> list[tuple[float, float]]:
        """For each message since the last call: its stamp, and when it was sent."""
        taken = iter(lambda: self._subscription.handle.take_message(self._kind, False), None)
        return [(seconds(message.header.stamp), info["source_timestamp"] * 1e-9) for message, info in taken]

    def close(self) -> None:
        self._node.destroy_node()
