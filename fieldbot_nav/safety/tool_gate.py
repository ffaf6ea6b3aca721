"""The gate's hold on the gantry and the valves."""

import math

import numpy as np

from fieldbot_core.causes import Cause, Reason
from fieldbot_core.settings import Settings
from fieldbot_core.stamps import FUTURE_S
from fieldbot_core.values import PickTarget, ToolCommand, Trajectory, Valves
from fieldbot_nav.pickup.gantry_motion import brake
from fieldbot_nav.pickup.planner import make_tool
from fieldbot_nav.safety.gantry_limits import broken_limit
from fieldbot_nav.safety.gate import PICKUP, SafetyGate

MAX_COMMAND_AGE_S = 0.2
_TARGET_SLACK_S, _TARGET_SLACK_M = 0.5, 0.5


class ToolGate:
    def __init__(self, settings: Settings, gate: SafetyGate) -> None:
        self._settings, self._gate, self._tool = settings, gate, make_tool(settings)
        self._valves: Valves | None = None
        self._motion: Trajectory | None = None
        """None while the head may be anywhere: at the start, and after a stop."""

    def request(self, command: ToolCommand, now_s: float) -> list[ToolCommand]:
        """The command, if it may pass. One that the tool must not follow stops the machine."""
        if not self._gate.permits(now_s):
            return []
        if limit := self._broken_limit(command, now_s):
            kind = {PickTarget: "target", Valves: "valve", Trajectory: "gantry"}[type(command)]
            self._gate.stop(Reason(Cause.TOOL_COMMAND, PICKUP, {"command": kind, "limit": limit}))
            return []
        if isinstance(command, Valves):
            self._valves = command
        elif isinstance(command, Trajectory):
            self._motion = command
        return [command]

    def idle(self, now_s: float) -> list[ToolCommand]:
        """For the gate's timer: closes valves that nobody holds open, and halts a gantry that may not move."""
        permitted = self._gate.permits(now_s)
        if self._settings.pickup.tool == "suction":
            held = permitted and self._valves and now_s - self._valves.stamp_s <= MAX_COMMAND_AGE_S
            return [] if held else [Valves(now_s, (False,) * self._settings.suction.nozzles)]
        if permitted or self._motion is None:
            return []
        motion, self._motion = self._motion, None
        hold = brake(motion, now_s, self._settings.gantry)
        return [hold] if hold else []

    def _broken_limit(self, command: ToolCommand, now_s: float) -> str | None:
        settings = self._settings
        if not all(np.isfinite(value).all() for value in vars(command).values()):
            return "finite numbers"
        lead_s = max(settings.gantry.grip_s, settings.suction.valve_delay_s + settings.suction.open_s)
        ahead_s = lead_s + _TARGET_SLACK_S if isinstance(command, PickTarget) else FUTURE_S
        if not -ahead_s <= now_s - command.stamp_s <= settings.gate.max_age_s:
            return "stamp"
        if isinstance(command, PickTarget):
            return None if self._is_in_reach(command) else "reach"
        if isinstance(command, Valves) != (settings.pickup.tool == "suction"):
            return "pickup.tool"
        if isinstance(command, Trajectory):
            return broken_limit(command, self._motion, settings.gantry)
        if len(command.open) != settings.suction.nozzles:
            return "suction.nozzles"
        return "suction.max_open" if sum(command.open) > settings.suction.max_open else None

    def _is_in_reach(self, target: PickTarget) -> bool:
        if (pose := self._gate.poses.latest) is None:
            return False
        x_m, y_m = pose.after(target.stamp_s - pose.stamp_s).to_base(np.array([target.x_m, target.y_m]))
        tool = self._tool
        outside = max(tool.rear_m - x_m, x_m - tool.front_m, 0), max(tool.right_m - y_m, y_m - tool.left_m, 0)
        return math.hypot(*outside) <= _TARGET_SLACK_M
