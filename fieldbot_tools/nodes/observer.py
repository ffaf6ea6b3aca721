"""Listens to a live graph for the doctor. It publishes nothing."""

import os
import time
from collections.abc import Iterator
from functools import partial
from typing import Any

import rclpy
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, ReliabilityPolicy

from fieldbot_core.errors import InputError
from fieldbot_core.rig import Rig
from fieldbot_core.settings import Settings
from fieldbot_core.stages import WATCHING, cameras_of
from fieldbot_machine.ros import incoming
from fieldbot_machine.ros.dds import profile_environment, profile_problem
from fieldbot_machine.ros.filling import message_class
from fieldbot_machine.ros.node import STREAM
from fieldbot_machine.ros.topics import CAMERA_INFO, ODOMETRY, TWIST, TWIST_STAMPED, info_topic, picture_topics, type_of
from fieldbot_machine.ros.transforms import HAS_TF2, MountLookup
from fieldbot_tools.doctor.observations import Finding, Observed, Stream
from fieldbot_tools.profiles import reader_of

_RUNTIMES = {"cpu": "CPUExec", "cuda": "CUDAExec", "tensorrt": "TensorrtExec", "openvino": "OpenVINO", "torch": "torch"}
"""What a node reports for each backend."""


def observe_graph(
    stages: tuple[str, ...], settings: Settings, namespace: str, seconds: float, sim_time: bool
) -> Observed:
    dds = profile_problem(os.environ)
    os.environ.update(profile_environment(os.environ))
    rclpy.init(args=[])
    try:
        observer = _Observer(stages, settings, namespace, sim_time)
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
    def __init__(self, stages: tuple[str, ...], settings: Settings, namespace: str, sim_time: bool) -> None:
        super().__init__("doctor", namespace=namespace, parameter_overrides=[Parameter("use_sim_time", value=sim_time)])
        self._stages, self._settings = stages, settings
        self._seen = Observed({}, rigs={name: Rig(name, getattr(settings, name)) for name in cameras_of(stages)})
        self._statuses: dict[str, Any] = {}
        self._mounts = MountLookup(self, settings.frames.base) if HAS_TF2 else None
        self._listen("odom", ODOMETRY, partial(self._on_message, "odom", "odom"))
        self._listen("/diagnostics", type_of("/diagnostics"), self._on_diagnostics)
        for name, rig in self._seen.rigs.items():
            topics = picture_topics(name, getattr(settings, name))
            for topic, kind in topics.items():
                self._listen(topic, kind, partial(self._on_message, name, topic))
            self._listen(info_topic(next(iter(topics))), CAMERA_INFO, partial(self._on_calibration, rig))

    def observed(self) -> Observed:
        seen = self._seen
        seen.types = {
            topic: kinds[0] for topic, kinds in self.get_topic_names_and_types() if self.count_publishers(topic)
        }
        for name, rig in seen.rigs.items():
            if self._mounts and rig.needs_transform and name in seen.streams:
                try:
                    rig.reported_mount = self._mounts.base_from(seen.streams[name].last[-1].header.frame_id)
                except InputError as error:
                    seen.findings.append(Finding("error", "tf2", str(error), "publish that transform on /tf_static"))
        seen.findings += [*self._nodes(), *(() if self._stages in WATCHING.values() else self._connections())]
        return seen

    def _listen(self, topic: str, kind: str, callback: Any) -> None:
        self.create_subscription(message_class(kind), topic, lambda message: callback(message), STREAM)

    def _on_message(self, name: str, topic: str, message: Any) -> None:
        """Of a camera's raw and compressed topics, the first to speak is followed."""
        stream = self._seen.streams.setdefault(name, Stream(topic))
        if stream.topic == topic:
            stream.add(message, self.get_clock().now().nanoseconds * 1e-9)

    def _on_calibration(self, rig: Rig, message: Any) -> None:
        rig.reported_lens = incoming.lens(message)

    def _on_diagnostics(self, message: Any) -> None:
        self._statuses |= {status.name: status for status in message.status if status.hardware_id == "fieldbot"}

    def _nodes(self) -> Iterator[Finding]:
        for stage in self._stages:
            name, wanted = reader_of(stage), getattr(self._settings, stage).backend
            status = self._statuses.get(f"{self.get_namespace().rstrip('/')}/{name}")
            used = next((item.value for item in status.values if item.key == "backend"), "") if status else None
            if used is None:
                yield Finding("warning", name, "it is not running", "launch the profile to check it too")
            elif _RUNTIMES[wanted] in used:
                yield Finding("ok", name, f"it runs in {used}")
            else:
                yield Finding("error", name, f"it runs in {used}, not {wanted}", "restart it with these settings")

    def _connections(self) -> Iterator[Finding]:
        """A mismatch of type or QoS drops every message without a word."""
        command, wanted = self.resolve_topic_name("cmd_vel"), TWIST_STAMPED if self._settings.gate.stamped else TWIST
        for info in self.get_publishers_info_by_topic(command):
            if info.node_name != "gate":
                yield Finding(
                    "error", "cmd_vel", f"{info.node_name} publishes on it too", "put a multiplexer before the base"
                )
        listeners = self.get_subscriptions_info_by_topic(command)
        if not listeners and "road" in self._stages:
            yield Finding("warning", "cmd_vel", "nothing listens to it", "start the base's driver, or remap cmd_vel")
        for info in listeners:
            if info.topic_type != wanted:
                fix = f"set gate.stamped to {str(info.topic_type == TWIST_STAMPED).lower()}"
                yield Finding("error", "cmd_vel", f"{info.node_name} expects {info.topic_type}", fix)
            if info.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL:
                yield Finding("error", "cmd_vel", f"{info.node_name} asks for a latched topic", "make it volatile")
        for topic in ("pick/succeeded", "pick/failed"):
            for info in self.get_publishers_info_by_topic(self.resolve_topic_name(topic)):
                if info.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT:
                    yield Finding("error", topic, f"{info.node_name} publishes best-effort", "make it reliable")
