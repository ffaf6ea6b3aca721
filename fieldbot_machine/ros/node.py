"""What every node shares: settings as parameters, topics by their usual names, and an orderly start and end."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2
import rclpy
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from fieldbot_core.config import as_parameters, load_settings
from fieldbot_core.errors import InputError
from fieldbot_core.schema import fields
from fieldbot_core.settings import Settings
from fieldbot_core.signals import end_signals
from fieldbot_machine.ros.dds import profile_environment, sized_profile
from fieldbot_machine.ros.executor import executor_for
from fieldbot_machine.ros.filling import message_class
from fieldbot_machine.ros.forms import form_of
from fieldbot_machine.ros.names import ros_name
from fieldbot_machine.ros.ports import LISTENING, Outlet
from fieldbot_machine.ros.repeats import Repeats, Take

_ROS_PARAMETERS = ("use_sim_time", "start_type_description_service", "qos_overrides")


class SettingsNode(Node):  # type: ignore[misc]
    def __init__(self, name: str, own_parameters: tuple[str, ...] = ()) -> None:
        super().__init__(name, automatically_declare_parameters_from_overrides=True)
        given = {key: parameter.value for key, parameter in self.get_parameters_by_prefix("").items()}
        config, self.own = given.pop("config", None), {key: given.pop(key, None) for key in own_parameters}
        overrides = {key: value for key, value in given.items() if not key.startswith(_ROS_PARAMETERS)}
        self.settings = load_settings(Path(config) if config else None, overrides)
        descriptions = {key: field.description or "" for key, field in fields(Settings)}
        for key, value in as_parameters(self.settings).items():
            if not self.has_parameter(key):
                descriptor = ParameterDescriptor(description=descriptions.get(key, ""), dynamic_typing=True)
                self.declare_parameter(key, value, descriptor)
        self.spinner = executor_for(self)

    @property
    def now_s(self) -> float:
        return float(self.get_clock().now().nanoseconds * 1e-9)

    def outlet(self, usual: str) -> Outlet:
        form = form_of(usual, self.settings)
        return Outlet(self, ros_name(usual, self.settings), form.type_name, form.delivery in ("latched", "switch"))

    def listen(self, usual: str, callback: Take, on_repeat: Take | None = None) -> Any:
        """`on_repeat` stands in for `callback` where a message differs from the last only by its stamp."""
        form, topic = form_of(usual, self.settings), ros_name(usual, self.settings)
        kind, raw = message_class(form.type_name), form.repeats
        take = Repeats(kind, callback, on_repeat or callback).take if raw else callback
        # rclpy looks at a callback's signature to decide what to pass.
        return self.create_subscription(kind, topic, lambda message: take(message), LISTENING[form.delivery], raw=raw)

    def every(self, period_s: float, callback: Callable[[], None]) -> Any:
        """On the steady clock, which runs on when ROS time stands still or jumps."""
        return self.create_timer(period_s, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


@contextmanager
def ros_process(segment_mib: int) -> Iterator[list[int]]:
    """Gives the signals that have arrived. Bad settings end the process with status 2.

    `segment_mib` is its shared memory for sending.
    """
    os.environ.update(profile_environment(os.environ))
    cv2.setNumThreads(1)
    # rclpy's own handlers shut the context down at once, and the gate could not send its last zero.
    with end_signals() as signals, sized_profile(os.environ, segment_mib):
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        try:
            yield signals
        except InputError as error:
            print(f"Error: {error}", file=sys.stderr)
            sys.exit(2)
        finally:
            rclpy.shutdown()
