"""What every node shares: settings as parameters, guarded inputs, diagnostics and an orderly end."""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import rclpy
from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions

from fieldbot_core.config import as_parameters, load_settings
from fieldbot_core.errors import InputError
from fieldbot_core.schema import fields
from fieldbot_core.settings import Settings
from fieldbot_core.signals import end_signals
from fieldbot_machine.ros import outgoing
from fieldbot_machine.ros.dds import profile_environment, smaller_segment
from fieldbot_machine.ros.diagnostics import Health
from fieldbot_machine.ros.executor import executor_for
from fieldbot_machine.ros.filling import fill, message_class
from fieldbot_machine.ros.topics import type_of

NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
"""Matches any publisher, and the newest message wins."""
STREAM = QoSProfile(depth=50, reliability=ReliabilityPolicy.BEST_EFFORT)
RELIABLE = QoSProfile(depth=10)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_ROS_PARAMETERS = ("use_sim_time", "start_type_description_service", "qos_overrides")


class Outlet:
    """A publisher that takes plain fields."""

    def __init__(self, node: Node, topic: str, type_name: str, qos: QoSProfile = RELIABLE) -> None:
        self._class = message_class(type_name)
        self._publisher = node.create_publisher(self._class, topic, qos)

    @property
    def wanted(self) -> bool:
        return bool(self._publisher.get_subscription_count())

    def send(self, message: outgoing.Fields) -> None:
        self._publisher.publish(fill(self._class(), message))


class StageNode(Node):  # type: ignore[misc]
    def __init__(self, name: str, own_parameters: tuple[str, ...] = ()) -> None:
        super().__init__(name, automatically_declare_parameters_from_overrides=True)
        given = {key: parameter.value for key, parameter in self.get_parameters_by_prefix("").items()}
        config, self.own = given.pop("config", None), {key: given.pop(key, None) for key in own_parameters}
        overrides = {key: value for key, value in given.items() if not key.startswith(_ROS_PARAMETERS)}
        self.settings = load_settings(Path(config) if config else None, overrides)
        self._declare_settings()
        self.done = False
        """Set to end the process."""
        self.health = Health(self.get_fully_qualified_name())
        self._diagnostics = self.outlet("/diagnostics")
        self._period_start_s = time.monotonic()
        self.every(1.0, self._end_period)

    @property
    def now_s(self) -> float:
        return float(self.get_clock().now().nanoseconds * 1e-9)

    def outlet(self, topic: str, type_name: str | None = None, qos: QoSProfile = RELIABLE) -> Outlet:
        return Outlet(self, topic, type_name or type_of(topic), qos)

    def listen(
        self, topic: str, callback: Callable[[Any], None], qos: QoSProfile = RELIABLE, type_name: str | None = None
    ) -> None:
        self.create_subscription(message_class(type_name or type_of(topic)), topic, self.guarded(topic, callback), qos)

    def every(self, period_s: float, callback: Callable[[], None]) -> Any:
        """On the steady clock, which runs on when ROS time stands still or jumps."""
        return self.create_timer(period_s, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def guarded(self, source: str, callback: Callable[..., None]) -> Callable[..., None]:
        """Bad input is dropped and reported; the node lives on."""
        name = source.removesuffix("/compressed")

        def call(*message: Any) -> None:
            self.health.count(name)
            try:
                callback(*message)
            except Exception as failure:  # No check foresees every malformed message.
                error = failure if isinstance(failure, InputError) else InputError(f"cannot use {source}: {failure!r}")
                self.health.dropped += 1
                self.health.faults[name] = str(error)
                self.get_logger().error(f"{source}: {error}", throttle_duration_sec=5.0)
                self.on_fault(source, error)
            else:
                self.health.faults.pop(name, None)

        # rclpy looks at a callback's signature to decide what to pass.
        return lambda message=None: call(*([] if message is None else [message]))

    def on_fault(self, source: str, error: InputError) -> None:
        """Called after an input was refused."""

    def report(self) -> None:
        self._diagnostics.send({"header": outgoing.header(self.now_s, ""), "status": [self.health.status()]})

    def close(self) -> None:
        """Called on the way out, while the node can still publish."""

    def _end_period(self) -> None:
        now_s = time.monotonic()
        self.health.end_period(max(now_s - self._period_start_s, 1e-3))
        self._period_start_s = now_s
        self.report()

    def _declare_settings(self) -> None:
        descriptions = {name: field.description for name, field in fields(Settings)}
        for name, value in as_parameters(self.settings).items():
            if not self.has_parameter(name):
                self.declare_parameter(name, value, ParameterDescriptor(description=descriptions.get(name) or ""))
        refusal = SetParametersResult(successful=False, reason="settings are read at start-up; restart the node")
        self.add_on_set_parameters_callback(lambda _: refusal)


def run_node(make: Callable[[], StageNode], segment_mib: int = 2) -> None:
    """Spins until a signal or until the node is done. Bad settings end the process with status 2.

    `segment_mib` is its shared memory for sending; pictures need more than the default.
    """
    os.environ.update(profile_environment(os.environ))
    cv2.setNumThreads(1)
    # rclpy's own handlers shut the context down at once, and the gate could not send its last zero.
    with end_signals() as signals, smaller_segment(os.environ, segment_mib):
        _spin(make, signals)


def _spin(make: Callable[[], StageNode], signals: list[int]) -> None:
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = make()
        executor = executor_for(node)
        try:
            while not signals and not node.done:
                executor.spin_once(timeout_sec=0.05)
        finally:
            node.close()
            executor.shutdown()
            node.destroy_node()
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    finally:
        rclpy.shutdown()
