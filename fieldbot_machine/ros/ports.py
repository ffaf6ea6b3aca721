"""Publishers that take plain fields, and the QoS of each kind of delivery."""

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from fieldbot_machine.ros.filling import fill, message_class
from fieldbot_machine.ros.outgoing import Fields

NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
"""Matches any publisher, and the newest message wins."""
STREAM = QoSProfile(depth=50, reliability=ReliabilityPolicy.BEST_EFFORT)
RELIABLE = QoSProfile(depth=10)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
LISTENING = {"reliable": RELIABLE, "newest": NEWEST, "stream": STREAM, "latched": LATCHED}


class Outlet:
    def __init__(self, node: Node, topic: str, type_name: str, latched: bool = False) -> None:
        self._class, self._latched = message_class(type_name), latched
        self._publisher = node.create_publisher(self._class, topic, LATCHED if latched else RELIABLE)
        self._last: Fields | None = None

    @property
    def listeners(self) -> int:
        return int(self._publisher.get_subscription_count())

    def send(self, message: Fields) -> bool:
        """Returns False if a latched topic says this already."""
        if self._latched:
            if message == self._last:
                return False
            self._last = message
        self._publisher.publish(fill(self._class(), message))
        return True
