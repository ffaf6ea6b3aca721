"""Listens to a live graph for the doctor. It publishes nothing."""

import json
import os
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import rclpy
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, ReliabilityPolicy

from fieldbot_core.causes import Reason
from fieldbot_core.jobs import Job, cameras_of, of_kind
from fieldbot_core.rig import Rig
from fieldbot_core.settings import Settings
from fieldbot_core.view import View
from fieldbot_machine import topics
from fieldbot_machine.ros import incoming, json_forms
from fieldbot_machine.ros.dds import profile_environment, profile_problem
from fieldbot_machine.ros.diagnostics import OK
from fieldbot_machine.ros.filling import message_class
from fieldbot_machine.ros.forms import type_of
from fieldbot_machine.ros.names import CAMERA_INFO, FIX, ODOMETRY, TWIST, TWIST_STAMPED, picture_type, ros_name
from fieldbot_machine.ros.ports import STREAM
from fieldbot_machine.ros.transforms import lookup_for
from fieldbot_nav.safety.gate import BASE, VIEW
from fieldbot_tools.doctor.checks import drives
from fieldbot_tools.doctor.observations import Finding, Observed, Stream

_RUNTIMES = {"cpu": "CPUExec", "cuda": "CUDAExec", "tensorrt": "TensorrtExec", "openvino": "OpenVINO", "torch": "torch"}
"""What a node reports for each backend."""


def observe_graph(
    jobs: tuple[Job, ...], settings: Settings, namespace: str, seconds: float, sim_time: bool
) -> Observed:
    dds = profile_problem(os.environ)
    os.environ.update(profile_environment(os.environ))
    rclpy.init(args=[])
    try:
        observer = _Observer(jobs, settings, namespace, sim_time)
        end_s = time.monotonic() + seconds
        while time.monotonic() < end_s:
            rclpy.spin_once(observer, timeout_sec=0.05)
        observed = observer.observed()
    finally:
        rclpy.shutdown()
    fix = "export FASTRTPS_DEFAULT_PROFILES_FILE for the camera's driver, as docs/machine.md shows"
    observed.findings.append(
        Finding("warning", "DDS", dds, fix) if dds else Finding("ok", "DDS", "fit for large pictures")
    )
    return observed


class _Observer(Node):  # type: ignore[misc]
    def __init__(self, jobs: tuple[Job, ...], settings: Settings, namespace: str, sim_time: bool) -> None:
        super().__init__("doctor", namespace=namespace, parameter_overrides=[Parameter("use_sim_time", value=sim_time)])
        self._jobs, self._settings = jobs, settings
        rigs = {name: Rig(name, settings.camera(name)) for name in cameras_of(jobs)}
        self._seen = Observed({}, rigs=rigs, base_from=lookup_for(self, settings.frames.base))
        self._seen.base_from(settings.frames.base)  # From now on it listens.
        self._statuses: dict[str, Any] = {}
        self._copies: dict[str, Stream] = {}
        self._follow(self._seen.streams, "odom", ros_name("odom", settings), ODOMETRY)
        self._listen(ros_name("diagnostics", settings), type_of("diagnostics"), self._on_diagnostics)
        self._listen(ros_name("fix", settings), FIX, lambda fix: self._seen.fixes.append((fix, self._now_s)))
        self._listen(ros_name("imu/data", settings), type_of("imu/data"), partial(setattr, self._seen, "imu"))
        for usual, read in ((topics.VIEWS.name, json_forms.view), (topics.requests(VIEW)[1].name, json_forms.reason)):
            self._listen(ros_name(usual, settings), type_of(usual), partial(self._on_view, read))
        for name, rig in rigs.items():
            topic = ros_name(f"{name}/image_raw", settings)
            self._follow(self._seen.streams, name, topic, picture_type(topic))
            if settings.camera(name).topic is None:
                topic = ros_name(f"{name}/image_raw/compressed", settings)
                self._follow(self._copies, name, topic, picture_type(topic))
            self._listen(ros_name(f"{name}/camera_info", settings), CAMERA_INFO, partial(self._on_calibration, rig))

    def observed(self) -> Observed:
        """As in the nodes, compressed pictures serve only where no raw ones come."""
        seen = self._seen
        seen.streams = self._copies | seen.streams
        seen.types = {
            topic: kinds[0] for topic, kinds in self.get_topic_names_and_types() if self.count_publishers(topic)
        }
        for name, rig in seen.rigs.items():
            if name in seen.streams:
                rig.reported_frame = seen.streams[name].last[-1].header.frame_id
                rig.reported_mount = seen.base_from(rig.reported_frame)
        seen.findings += [*self._nodes(), *(self._connections() if drives(self._jobs) else ())]
        for name, status in self._statuses.items():
            if name.rpartition("/")[0] == self.get_namespace().rstrip("/"):
                values = {item.key: item.value for item in status.values}
                seen.running[name.rpartition("/")[2]] = None if status.level == OK else status.message, values
        seen.awaits_board = self._settings.base.gives_odometry and BASE not in seen.running
        return seen

    @property
    def _now_s(self) -> float:
        return float(self.get_clock().now().nanoseconds * 1e-9)

    def _listen(self, topic: str, kind: str, callback: Any) -> None:
        self.create_subscription(message_class(kind), topic, lambda message: callback(message), STREAM)

    def _follow(self, streams: dict[str, Stream], name: str, topic: str, kind: str) -> None:
        def add(message: Any) -> None:
            streams.setdefault(name, Stream(topic)).add(message, self._now_s)

        self._listen(topic, kind, add)

    def _on_calibration(self, rig: Rig, message: Any) -> None:
        rig.reported_lens = incoming.lens(message)

    def _on_view(self, read: Callable[[Any], View | Reason], message: Any) -> None:
        self._seen.add_view(read(json.loads(message.data)))

    def _on_diagnostics(self, message: Any) -> None:
        self._statuses |= {status.name: status for status in message.status if status.hardware_id == "fieldbot"}

    def _nodes(self) -> Iterator[Finding]:
        for job in self._jobs:
            name, wanted = job.node, getattr(self._settings, job.kind).backend
            status = self._statuses.get(f"{self.get_namespace().rstrip('/')}/{name}")
            used = next((item.value for item in status.values if item.key == "backend"), "") if status else None
            if used is None:
                yield Finding("warning", name, "it is not running", "launch the profile to check it too")
            elif wanted == "auto" or _RUNTIMES[wanted] in used:
                yield Finding("ok", name, f"it runs in {used}")
            else:
                yield Finding("error", name, f"it runs in {used}, not {wanted}", "restart it with these settings")

    def _connections(self) -> Iterator[Finding]:
        """A mismatch of type or QoS drops every message without a word."""
        command = self.resolve_topic_name(ros_name("cmd_vel", self._settings))
        wanted = TWIST_STAMPED if self._settings.gate.stamped else TWIST
        for info in self.get_publishers_info_by_topic(command):
            if info.node_name != "gate":
                yield Finding(
                    "error", "cmd_vel", f"{info.node_name} publishes on it too", "put a multiplexer before the base"
                )
        listeners = self.get_subscriptions_info_by_topic(command)
        if not listeners and of_kind(self._jobs, "road") and self._settings.base.driver == "ros":
            yield Finding(
                "warning", "cmd_vel", "nothing listens to it", "start the base's driver, or set topics.cmd_vel"
            )
        for info in listeners:
            if info.topic_type != wanted:
                fix = f"set gate.stamped to {str(info.topic_type == TWIST_STAMPED).lower()}"
                yield Finding("error", "cmd_vel", f"{info.node_name} expects {info.topic_type}", fix)
            if info.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL:
                yield Finding("error", "cmd_vel", f"{info.node_name} asks for a latched topic", "make it volatile")
        for topic in ("pick/succeeded", "pick/failed"):
            for info in self.get_publishers_info_by_topic(self.resolve_topic_name(ros_name(topic, self._settings))):
                if info.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT:
                    yield Finding("error", topic, f"{info.node_name} publishes best-effort", "make it reliable")
