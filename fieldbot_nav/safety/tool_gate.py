"""The gate's hold on the gantry and the valves."""

import numpy as np

from fieldbot_core.settings import Settings
from fieldbot_core.stamps import FUTURE_S
from fieldbot_core.values import ToolCommand, Trajectory, Valves
from fieldbot_nav.safety.gate import SafetyGate

MAX_COMMAND_AGE_S = 0.2
_HOLD_S = 0.1


class ToolGate:
    def __init__(self, settings: Settings, gate: SafetyGate) -> None:
        self._settings, self._gate = settings, gate
        self._valves: Valves | None = None
        self._motion: Trajectory | None = None

    def request(self, command: ToolCommand, now_s: float) -> list[ToolCommand]:
        """The command, if it may pass. One that the tool must not follow stops the machine."""
        if not self._gate.permits(now_s):
            return []
        if fault := self._fault(command, now_s):
            self._gate.stop(f"pickup sent {fault}")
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
        place, self._motion = self._motion.at(now_s), None
        return [Trajectory(now_s, np.array([_HOLD_S]), place[None], np.zeros((1, 3)))]

    def _fault(self, command: ToolCommand, now_s: float) -> str | None:
        if now_s - command.stamp_s > self._settings.gate.max_age_s:
            return "a stale command"
        if isinstance(command, Valves):
            suction = self._settings.suction
            if (
                len(command.open) != suction.nozzles
                or sum(command.open) > suction.max_open
                or command.stamp_s > now_s + FUTURE_S
            ):
                return "a valve command outside the bank's limits"
        if isinstance(command, Trajectory):
            gantry = self._settings.gantry
            reach = np.array([gantry.length_m, gantry.width_m]) / 2 + 1e-6
            inside = np.abs(command.positions[:, :2] - (gantry.x_m, gantry.y_m)) <= reach
            if not (inside.all() and (np.abs(command.velocities[:, :2]) <= gantry.speed_m_s + 1e-6).all()):
                return "a trajectory outside the gantry's limits"
        return None
