"""The only publisher of what moves the wheels and the tool."""

import time
from functools import partial
from typing import Any

from std_srvs.srv import SetBool

from fieldbot_core.errors import InputError
from fieldbot_core.ros import incoming, outgoing
from fieldbot_core.ros.node import StageNode, run_node
from fieldbot_core.values import Drive, Halt, ToolCommand
from fieldbot_nav.nodes import ackermann
from fieldbot_nav.safety.gate import NAVIGATION, PICKUP, SafetyGate
from fieldbot_nav.safety.tool_gate import ToolGate

_LAST_ZEROS = 5
"""Sent on shutdown, a tick apart, so that a base that listens best-effort gets one."""


class GateNode(StageNode):
    def __init__(self) -> None:
        super().__init__("gate", ("sources",))
        settings, sources = self.settings, self.own["sources"] or [NAVIGATION]
        self._gate = SafetyGate(settings, sources)
        self._tool = ToolGate(settings, self._gate) if PICKUP in sources else None
        self._engaged = self.outlet("engaged")
        self._wheels = self._ackermann = None
        if NAVIGATION in sources:
            self._wheels = self.outlet("cmd_vel", None if settings.gate.stamped else "geometry_msgs/msg/Twist")
            if ackermann.AVAILABLE and settings.vehicle.kind == "ackermann":
                self._ackermann = self.outlet("ackermann_cmd", ackermann.TYPE)
        for source in sources:
            self.listen(f"{source}/drive", partial(self._on_drive, source))
            self.listen(f"{source}/halt", partial(self._on_halt, source))
        self._tool_outlets = {kind: self.outlet(f"pick/{kind}") for kind in incoming.TOOL_COMMANDS if self._tool}
        for kind in self._tool_outlets:
            self.listen(f"{PICKUP}/{kind}", partial(self._on_tool_command, kind))
        self.create_service(SetBool, "engage", self._on_engage)
        self.every(1 / settings.gate.rate_hz, self._tick)

    def on_fault(self, source: str, error: InputError) -> None:
        self._gate.disengage(f"{source}: {error}")

    def close(self) -> None:
        self._gate.disengage("shutting down")
        for _ in range(_LAST_ZEROS):
            self._tick()
            time.sleep(1 / self.settings.gate.rate_hz)

    def _on_drive(self, source: str, message: Any) -> None:
        self._gate.request(source, incoming.drive(incoming.seconds(message.header.stamp), message.twist))

    def _on_halt(self, source: str, message: Any) -> None:
        self._gate.request(source, Halt(message.data or f"{source} asks for a stop"))

    def _on_tool_command(self, kind: str, message: Any) -> None:
        assert self._tool
        self._send_tool(self._tool.request(incoming.TOOL_COMMANDS[kind](message), self.now_s))

    def _on_engage(self, request: Any, response: Any) -> Any:
        refusal = self._gate.engage(self.now_s) if request.data else None
        if not request.data:
            self._gate.disengage()
        response.success = refusal is None
        response.message = refusal or ("engaged" if request.data else "disengaged")
        self._tick()
        return response

    def _tick(self) -> None:
        now_s = self.now_s
        self._send_wheels(self._gate.command(now_s))
        if self._tool:
            self._send_tool(self._tool.idle(now_s))
        self._engaged.send({"data": self._gate.engaged})
        self.health.values["ready"] = self._gate.obstacle(now_s) or "yes"
        warning = self._gate.stop_reason and f"stopped: {self._gate.stop_reason}"
        if warning != self.health.warning:
            self.health.warning = warning
            self.get_logger().info(warning or "engaged")
            self.report()

    def _send_wheels(self, command: Drive) -> None:
        if self._wheels:
            message = outgoing.drive(command, self.settings.frames.base)
            self._wheels.send(message if self.settings.gate.stamped else message["twist"])
        if self._ackermann:
            self._ackermann.send(ackermann.ackermann(command, self.settings))

    def _send_tool(self, commands: list[ToolCommand]) -> None:
        for command in commands:
            kind, message = outgoing.tool_command(command, self.settings.frames.odom, self.settings.frames.base)
            self._tool_outlets[kind].send(message)


def main() -> None:
    run_node(GateNode)


if __name__ == "__main__":
    main()
