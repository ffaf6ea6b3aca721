"""Plays cameras and odometry to a profile's real nodes, and listens to them. For the tests and the benchmark."""

import itertools
import json
import os
import tempfile
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import rclpy
from rclpy.signals import SignalHandlerOptions
from std_srvs.srv import SetBool

from fieldbot_core.lens import Lens
from fieldbot_core.poses import Pose
from fieldbot_core.settings import Settings
from fieldbot_core.values import Pixels
from fieldbot_machine.drivers.wiring import without_drivers
from fieldbot_machine.plans import Plan, plan_profile
from fieldbot_machine.ros import json_forms, outgoing
from fieldbot_machine.ros.dds import localhost_only
from fieldbot_machine.ros.executor import executor_for
from fieldbot_machine.ros.filling import message_class
from fieldbot_machine.ros.forms import type_of
from fieldbot_machine.ros.ports import LATCHED, Outlet
from fieldbot_machine.supervisor import start_node, started
from fieldbot_nav.safety.gate import State, Status

Result = TypeVar("Result")
_PATIENCE_S, _ODOMETRY_S, _BUFFERED_S, _KEPT = 90, 0.025, 4.0, 500
_numbers = itertools.count()


def running(profile: str, settings: Settings, camera_hz: float = 10) -> AbstractContextManager["Testbed"]:
    return running_plan(plan_profile(profile, without_drivers(settings)), camera_hz)


@contextmanager
def running_plan(plan: Plan, camera_hz: float = 10) -> Iterator["Testbed"]:
    """Under a namespace of its own and on this host alone, so that no real base hears it."""
    os.environ.update(confined := localhost_only(os.environ))
    plan = replace(plan, namespace=f"testbed_{os.getpid()}_{next(_numbers)}", environment=plan.environment | confined)
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    try:
        with tempfile.TemporaryDirectory() as folder, started(plan) as processes:
            bed = Testbed(plan, processes, Path(folder), camera_hz)
            try:
                yield bed
            finally:
                bed.close()
    finally:
        rclpy.shutdown()


class Testbed:
    def __init__(self, plan: Plan, processes: dict[str, Any], folder: Path, camera_hz: float) -> None:
        self.node, self.processes = rclpy.create_node("testbed", namespace=plan.namespace), processes
        self._plan, self._folder = plan, folder
        self.heard: dict[str, deque[Any]] = defaultdict(lambda: deque(maxlen=_KEPT))
        self.cameras: dict[str, tuple[Pixels, Lens | None]] = {}
        """By name: the pixels and the lens that it sends."""
        self.every: dict[str, int] = {}
        """By camera: it sends a picture only that many beats apart."""
        self._beats = itertools.count()
        self.scenery: dict[str, Callable[[float], Pixels]] = {}
        """By camera: what it shows at each x of the odometry, in place of those pixels."""
        self.pose: Pose | None = Pose(0)
        self.noisy = True
        """A pixel flickers, as on any live sensor."""
        self.picture_stamp: Callable[[float], float] = float
        self.odometry_stamp: Callable[[float], float] = float
        """Each turns the time into the stamp that is sent."""
        self._executor = executor_for(self.node)
        self._outlets: dict[str, Outlet] = {}
        self._engage = self.node.create_client(SetBool, "engage")
        self.listen("/diagnostics")
        self.listen("gate/state", qos=LATCHED)
        self.listen("gate/status", qos=LATCHED)
        self.node.create_timer(1 / camera_hz, self._send_pictures)
        self.node.create_timer(_ODOMETRY_S, lambda: self._send_odometry(time.time()))

    @property
    def state(self) -> str:
        """The gate's."""
        return str(self.heard["gate/state"][-1].data) if self.heard["gate/state"] else ""

    @property
    def status(self) -> Status:
        """The gate's, in codes."""
        heard = self.heard["gate/status"]
        return json_forms.status(json.loads(heard[-1].data)) if heard else Status(State.DISENGAGED)

    def listen(
        self, topic: str, type_name: str | None = None, callback: Callable[[Any], None] | None = None, qos: Any = 50
    ) -> None:
        kind = message_class(type_name or type_of(topic))
        self.node.create_subscription(kind, topic, callback or (lambda message: self.heard[topic].append(message)), qos)

    def outlet(self, topic: str) -> Outlet:
        if topic not in self._outlets:
            self._outlets[topic] = Outlet(self.node, topic, type_of(topic), latched=topic.endswith("/picture_info"))
        return self._outlets[topic]

    def send(self, topic: str, message: outgoing.Fields) -> None:
        self.outlet(topic).send(message)

    def until(self, condition: Callable[[], Result]) -> Result:
        deadline = time.monotonic() + _PATIENCE_S
        while not (result := condition()):
            if time.monotonic() > deadline:
                raise TimeoutError(f"gave up; the nodes say: {self.diagnosis()}")
            self._executor.spin_once(timeout_sec=0.02)
        return result

    def wait(self, seconds: float) -> None:
        end_s = time.monotonic() + seconds
        while time.monotonic() < end_s:
            self._executor.spin_once(timeout_sec=0.02)

    def next(self, topic: str, count: int = 1) -> list[Any]:
        """The next messages on a topic."""
        self.heard[topic].clear()
        self.until(lambda: len(self.heard[topic]) >= count)
        return list(self.heard[topic])[:count]

    def diagnosis(self) -> dict[str, str]:
        """Each node's newest message, and why the gate is not ready."""
        statuses = [status for message in self.heard["/diagnostics"] for status in message.status]
        own = {
            each.name.rpartition("/")[2]: each for each in statuses if each.name.startswith(f"/{self._plan.namespace}/")
        }
        ready = {item.key: item.value for item in own["gate"].values if item.key == "ready"} if "gate" in own else {}
        return {name: status.message for name, status in own.items()} | ready

    def says(self, name: str, words: str) -> None:
        self.until(lambda: words in self.diagnosis().get(name, ""))

    def engage(self, wanted: bool = True) -> Any:
        """The service's answer. A request that a restarting gate loses is sent again."""
        while True:
            self.until(self._engage.service_is_ready)
            call, end_s = self._engage.call_async(SetBool.Request(data=wanted)), time.monotonic() + 2
            self.until(lambda: call.done() or time.monotonic() > end_s)  # noqa: B023
            if call.done():
                return call.result()

    def set_off(self) -> None:
        def accepted() -> bool:
            success = self.engage().success
            self.wait(0.1)
            return bool(success) and self.status.state is State.ENGAGED

        self.until(accepted)

    def home_of(self, node: str) -> str:
        """The name of its process."""
        return next(name for name, process in self._plan.nodes.items() if node in (name, *process.hosts))

    def restart(self, node: str) -> None:
        """With all that share its process."""
        name = self.home_of(node)
        self.processes[name].kill()
        self.processes[name].wait()
        self.processes[name] = start_node(self._plan, name, self._folder)

    def close(self) -> None:
        """A node that lives on keeps its DDS participant, and two in one process can deadlock in Fast DDS."""
        self._executor.shutdown()
        self.node.destroy_node()

    def _send_pictures(self) -> None:
        beat = next(self._beats)
        for index, (name, (pixels, lens)) in enumerate(self.cameras.items()):
            if (beat + index) % self.every.get(name, 1):
                continue
            header = outgoing.header(self.picture_stamp(now_s := time.time()), f"{name}_optical")
            self._send_odometry(now_s)  # After this process has stalled, a picture must not overtake its odometry.
            shown = pixels
            if self.pose and name in self.scenery:
                shown = self.scenery[name](self.pose.after(now_s - self.pose.stamp_s).x_m)
            shown[0, 0, :1] += self.noisy
            if lens:
                self.send(f"{name}/camera_info", outgoing.camera_info(header, lens))
            self.send(f"{name}/image_raw", outgoing.image(header, shown))

    def _send_odometry(self, until_s: float) -> None:
        """Like a driver with a buffer, it makes up for what it could not send."""
        if self.pose and until_s - self.pose.stamp_s > _BUFFERED_S:
            self.pose = self.pose.after(until_s - self.pose.stamp_s - _ODOMETRY_S)
        while self.pose and (due_s := until_s - self.pose.stamp_s) > _ODOMETRY_S / 2:
            self.pose = self.pose.after(min(due_s, 4 * _ODOMETRY_S))
            sent = replace(self.pose, stamp_s=self.odometry_stamp(self.pose.stamp_s))
            self.send("odom", outgoing.odometry(sent, "odom", "base_link"))
