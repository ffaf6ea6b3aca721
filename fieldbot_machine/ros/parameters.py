"""The parameters that may change while the machine runs. A change on one node reaches the others by a topic."""

import math
import time
from typing import Any

from rcl_interfaces.msg import SetParametersResult
from rclpy.parameter import Parameter

from fieldbot_core.errors import InputError
from fieldbot_core.values import Adjustment
from fieldbot_machine import topics
from fieldbot_machine.ros.forms import form_of
from fieldbot_machine.ros.node import SettingsNode

_SPEED, _NUDGE = "steering.speed_m_s", "steering.nudge_m"
_FIXED = f"settings are read at start-up; only {_SPEED} and {_NUDGE} change later, on the node gate or navigation"


class LiveParameters:
    def __init__(self, node: SettingsNode, adjustable: bool) -> None:
        self._node, steering = node, node.settings.steering
        self._outlet = node.outlet(topics.ADJUSTMENT.name) if adjustable else None
        self._newest = Adjustment(-math.inf, steering.speed_m_s, steering.nudge_m)
        self._adopting = False
        node.add_on_set_parameters_callback(self._on_set)

    def adopt(self, adjustment: Adjustment) -> Adjustment:
        """Returns the one that holds: a node that starts late hears each other node's last, in any order."""
        self._check(adjustment.speed_m_s, adjustment.nudge_m)
        if adjustment.stamp_s >= self._newest.stamp_s:
            self._newest, self._adopting = adjustment, True
            values = {_SPEED: adjustment.speed_m_s, _NUDGE: adjustment.nudge_m}
            self._node.set_parameters([Parameter(name, value=float(value)) for name, value in values.items()])
            self._adopting = False
        return self._newest

    def _on_set(self, parameters: list[Any]) -> Any:
        if self._adopting:
            return SetParametersResult(successful=True)
        values = {_SPEED: self._newest.speed_m_s, _NUDGE: self._newest.nudge_m}
        values |= {parameter.name: parameter.value for parameter in parameters}
        if self._outlet is None or len(values) > 2:
            return SetParametersResult(successful=False, reason=_FIXED)
        try:
            self._check(values[_SPEED], values[_NUDGE])
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        self._newest = Adjustment(time.time(), values[_SPEED], values[_NUDGE])
        write = form_of(topics.ADJUSTMENT.name, self._node.settings).write
        assert write
        self._outlet.send(write(self._newest, self._node.settings) or {})
        return SetParametersResult(successful=True)

    def _check(self, speed_m_s: Any, nudge_m: Any) -> None:
        gate = self._node.settings.gate
        fastest_m_s = max(gate.max_speed_m_s, self._node.settings.steering.speed_m_s)
        if type(speed_m_s) not in (int, float) or not 0 < speed_m_s <= fastest_m_s:
            raise InputError(f"{_SPEED} must be above 0 and at most {fastest_m_s:g}; see gate.max_speed_m_s")
        if type(nudge_m) not in (int, float) or not abs(nudge_m) <= gate.max_nudge_m:
            raise InputError(f"{_NUDGE} must be within {gate.max_nudge_m:g} of 0; see gate.max_nudge_m")
