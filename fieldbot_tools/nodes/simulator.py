"""The simulated field and machine as a node, and the operator who engages it.

Simulated time waits for the pictures' results and the planner, so a slow computer makes the run longer, not different.
"""

import math
import time
from functools import partial
from pathlib import Path
from typing import Any

from std_srvs.srv import SetBool

from fieldbot_core.errors import InputError
from fieldbot_core.values import Frame
from fieldbot_machine.ros import incoming
from fieldbot_machine.ros.dds import CAMERA_SEGMENT_MIB
from fieldbot_machine.ros.node import LATCHED, StageNode, run_node
from fieldbot_machine.ros.topics import TWIST
from fieldbot_nav.safety.gate import PICKUP, State
from fieldbot_sim.world import STEP_S
from fieldbot_tools.nodes.results import ResultListener
from fieldbot_tools.nodes.sensors import SensorOutlets
from fieldbot_tools.reports.console import print_summary
from fieldbot_tools.simulation import make_world

_START_UP_S = 120.0
_ANSWER_S = 2.0
_ASK_EVERY_S = 0.19
"""An answer can be lost while DDS is still matching the two ends."""
_LEAST_STEP_S = 0.008
"""Wall time that the other nodes get for each step, even when the simulation is behind real time."""
_MOST_STEPS_UNPLANNED = 2


class SimulatorNode(StageNode):
    def __init__(self) -> None:
        super().__init__("simulator", ("out",))
        if not self.own["out"]:
            raise InputError(
                "the simulator needs the parameter `out`; start it with sim.launch.py or `fieldbot run sim`"
            )
        self._folder = Path(self.own["out"])
        self._world = make_world(self.settings)
        self._sensors = SensorOutlets(self, self._world.stages)
        self._results = ResultListener(self, self._world.stages, self._world.cameras, self._folder)
        self._engage = self.create_client(SetBool, "engage")
        self._call: Any = None
        self._started, self._asked_s = False, 0.0
        self._status = ""
        self._map_file: Path | None = None
        self._awaited: list[Frame] = []
        self._born_s = self._stepped_s = time.monotonic()
        self._due_s = 0.0
        self._printed_m = self._steps_unplanned = 0
        self.listen("cmd_vel", self._on_command, type_name=None if self.settings.gate.stamped else TWIST)
        self.listen("/diagnostics", self._on_diagnostics)
        self.listen("gate/state", self._on_state, LATCHED)
        for kind in ("drive", "halt"):
            self.listen(f"{PICKUP}/{kind}", self._on_planned)
        self._estop = self.outlet("estop", qos=LATCHED)
        for kind, read in incoming.TOOL_COMMANDS.items():
            self.listen(f"pick/{kind}", partial(lambda read, message: self._world.use_tool(read(message)), read))
        self.every(0.004, self._advance)

    def close(self) -> None:
        if not self._started:
            self._world.note_stop(
                f"never set off: {self._call.result().message if self._call and self._call.done() else 'no answer'}"
            )
        figures = self._world.score(self._folder, self._map_file)
        print_summary(self._results.writer.close(*self._world.describe(), figures, self._map_file), self._folder)

    def _on_command(self, message: Any) -> None:
        self._world.command = incoming.drive(self._world.now_s, getattr(message, "twist", message))

    def _on_planned(self, _: Any) -> None:
        self._steps_unplanned = 0

    def _on_diagnostics(self, message: Any) -> None:
        for status in message.status:
            self._map_file = next(
                (Path(item.value) for item in status.values if item.key == "map_file"), self._map_file
            )

    def _on_state(self, message: Any) -> None:
        state, _, reason = message.data.partition(": ")
        moved = self._world.distance_m > 0
        if state == State.STOPPED and moved:
            self._world.note_stop(reason)
        self._status, self._started = message.data, moved or state in (State.ENGAGED, State.SLOWED)

    def _advance(self) -> None:
        wall_s, world = time.monotonic(), self._world
        if not self._started and not self._nodes_are_up():
            if wall_s - self._born_s > _START_UP_S:
                raise InputError(f"the other nodes did not come up within {_START_UP_S:g} s")
            return
        self._awaited = [
            frame for frame in self._awaited if not self._results.write(frame, self._status.partition(": ")[2])
        ]
        is_ahead = self._awaited or self._steps_unplanned >= _MOST_STEPS_UNPLANNED
        if wall_s < self._due_s or (is_ahead and wall_s - self._stepped_s < _ANSWER_S):
            return
        if not self._started and world.now_s - self._asked_s > _ASK_EVERY_S:
            self._call, self._asked_s = self._engage.call_async(SetBool.Request(data=True)), world.now_s
        self._awaited = world.step()
        self._steps_unplanned += self._started and "down" in world.cameras
        self._results.expect(self._awaited)
        self._sensors.send_time(world.now_s)
        self._estop.send({"data": False})
        self._sensors.send_pose(world.odometry)
        self._results.writer.add_pose(world.odometry)
        for frame in self._awaited:
            self._sensors.send_shot(frame, world.cameras[frame.camera].lens)
        self._stepped_s = time.monotonic()
        self._due_s = max(max(self._due_s, wall_s - 0.2) + STEP_S, self._stepped_s + _LEAST_STEP_S)
        self.done = world.over
        if (driven_m := 10 * math.floor(world.distance_m / 10)) > self._printed_m:
            self._printed_m = driven_m
            self.get_logger().info(f"{driven_m} of {self.settings.sim.length_m:g} m")

    def _nodes_are_up(self) -> bool:
        has_map = self._map_file is not None or "down" not in self._world.cameras
        return self._sensors.heard and self._engage.service_is_ready() and bool(self._status) and has_map


def main() -> None:
    run_node(SimulatorNode, CAMERA_SEGMENT_MIB)
