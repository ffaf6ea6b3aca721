"""The only publisher of what moves the wheels and the tool."""

import time
from functools import partial
from typing import Any

from std_srvs.srv import SetBool

from fieldbot_core.errors import InputError
from fieldbot_core.poses import PoseHistory
from fieldbot_core.stages import driving_stages
from fieldbot_core.values import Drive, Halt, ToolCommand
from fieldbot_machine.nodes import ackermann
from fieldbot_machine.nodes.camera_feed import CameraFeed
from fieldbot_machine.ros import incoming, outgoing
from fieldbot_machine.ros.node import LATCHED, STREAM, StageNode, run_node
from fieldbot_machine.ros.topics import TWIST
from fieldbot_nav.safety.gate import NAVIGATION, ODOMETRY, PEOPLE, PICKUP, SOURCE_OF, SafetyGate, State
from fieldbot_nav.safety.tool_gate import ToolGate
from fieldbot_nav.safety.zones import outlook

_LAST_ZEROS = 5
"""Sent on shutdown, a tick apart, so that a base that listens best-effort gets one."""
_PACED_STALL_S = 10.0
_WATCH_S = 0.01


class GateNode(StageNode):
    def __init__(self) -> None:
        """`paced` is for the simulator, whose clock waits for the other nodes."""
        super().__init__("gate", ("sources", "paced"))
        settings = self.settings
        stages = driving_stages(settings, PICKUP in (self.own["sources"] or ()))
        sources = [SOURCE_OF[stage] for stage in stages]
        self._gate = SafetyGate(settings, [*sources, ODOMETRY])
        self._tool = ToolGate(settings, self._gate) if PICKUP in sources else None
        self._poses = PoseHistory()
        self._clock_seen = self.now_s, time.monotonic()
        self._shown: tuple[State, str] | None = None
        self._engaged, self._state = self.outlet("engaged"), self.outlet("gate/state", qos=LATCHED)
        self._wheels = self._ackermann = None
        if NAVIGATION in sources:
            self._wheels = self.outlet("cmd_vel", None if settings.gate.stamped else TWIST)
            if ackermann.AVAILABLE and settings.vehicle.kind == "ackermann":
                self._ackermann = self.outlet("ackermann_cmd", ackermann.TYPE)
        self._tool_outlets = {kind: self.outlet(f"pick/{kind}") for kind in incoming.TOOL_COMMANDS if self._tool}
        self._listen(stages)
        self.create_service(SetBool, "engage", self._on_engage)
        self._timer = self.every(1 / settings.gate.rate_hz, self._tick)
        self.every(_WATCH_S, self._watch)

    def on_fault(self, source: str, error: InputError) -> None:
        self._gate.alarm(source, str(error), self.now_s)

    def report(self) -> None:
        now_s, gate = self.now_s, self._gate
        self.health.values["ready"] = (not gate.engaged and gate.obstacle(now_s)) or "yes"
        self.health.values |= {f"{name} age (s)": f"{each.age_s(now_s):.3f}" for name, each in gate.inputs.items()}
        super().report()

    def close(self) -> None:
        self._gate.disengage("shutting down")
        for _ in range(_LAST_ZEROS):
            self._tick()
            time.sleep(1 / self.settings.gate.rate_hz)

    def _listen(self, stages: tuple[str, ...]) -> None:
        for stage in stages:
            self.listen(f"{stage}/fault", partial(self._on_camera_fault, stage))
            if (source := SOURCE_OF[stage]) == PEOPLE:
                self._front = CameraFeed(self, stage)
                self.listen("people/boxes", self._on_people)
            else:
                self.listen(f"{source}/drive", partial(self._on_drive, source))
                self.listen(f"{source}/halt", partial(self._on_halt, source))
        for kind in self._tool_outlets:
            self.listen(f"{PICKUP}/{kind}", partial(self._on_tool_command, kind))
        self.listen("odom", self._on_odometry, STREAM)
        # The first matches any publisher. The second brings a latched stop to a gate that starts later.
        for qos in (STREAM, LATCHED):
            self.listen("estop", lambda message: self._gate.emergency_stop(message.data, self.now_s), qos)
            self.listen("override", lambda message: self._gate.override(message.data), qos)

    def _on_drive(self, source: str, message: Any) -> None:
        self._gate.receive(source, incoming.drive(incoming.seconds(message.header.stamp), message.twist), self.now_s)
        if source == NAVIGATION:  # A new steering command does not wait for the timer.
            self._timer.reset()
            self._tick()

    def _on_halt(self, source: str, message: Any) -> None:
        self._gate.receive(source, Halt(message.data or f"{source} asks for a stop"), self.now_s)

    def _on_camera_fault(self, stage: str, message: Any) -> None:
        self._gate.alarm(stage, message.data or f"the stage {stage} has a fault", self.now_s)

    def _on_people(self, message: Any) -> None:
        seen = outlook(incoming.boxes(message), self._front.camera(message.header.frame_id), self.settings)
        self._gate.receive(PEOPLE, seen, self.now_s)

    def _on_odometry(self, message: Any) -> None:
        self._poses.add(incoming.pose(message))
        if pose := self._poses.latest:
            self._gate.receive(ODOMETRY, pose, self.now_s)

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

    def _watch(self) -> None:
        """A stop does not wait for the next command to be due."""
        if not self._gate.permits(self.now_s) and (self._gate.state, self._gate.reason) != self._shown:
            self._tick()

    def _tick(self) -> None:
        now_s, gate = self.now_s, self._gate
        self._watch_clock(now_s)
        self._send_wheels(gate.command(now_s))
        if self._tool:
            self._send_tool(self._tool.idle(now_s))
        self._engaged.send({"data": gate.engaged})
        if (gate.state, gate.reason) != self._shown:
            self._shown = gate.state, gate.reason
            text = f"{gate.state.value}: {gate.reason}".removesuffix(": ")
            self.health.values["state"] = gate.state.value
            self.health.warning = None if gate.state is State.ENGAGED else text
            self._state.send({"data": text})
            self.get_logger().info(text)
            self.report()

    def _watch_clock(self, now_s: float) -> None:
        """On a ROS clock that stands still, no input would ever grow old."""
        if now_s != self._clock_seen[0]:
            self._clock_seen = now_s, time.monotonic()
        limit_s = _PACED_STALL_S if self.own["paced"] else self.settings.gate.max_silence_s
        if time.monotonic() - self._clock_seen[1] > limit_s:
            self._gate.alarm("clock", "the clock stands still; check /clock and use_sim_time", now_s)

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
