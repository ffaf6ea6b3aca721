"""The cab's end of the graph. Its public methods are for the server's thread, and leave the work to the node's own."""

import json
import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Any

from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from std_srvs.srv import SetBool

from fieldbot_core.camera import Camera
from fieldbot_core.errors import InputError
from fieldbot_core.jobs import cameras_of, profile_jobs
from fieldbot_core.rig import Rig
from fieldbot_machine import topics
from fieldbot_machine.cab import topics as cab_topics
from fieldbot_machine.cab.heard import Heard
from fieldbot_machine.cab.machine import Machine
from fieldbot_machine.graph import Surroundings, Topic
from fieldbot_machine.profiles import GATE
from fieldbot_machine.ros import incoming
from fieldbot_machine.ros.forms import form_of
from fieldbot_machine.ros.names import ros_name
from fieldbot_machine.ros.node import SettingsNode
from fieldbot_machine.ros.transforms import lookup_for

_WATCHED_S = 2.0
"""Pictures are subscribed to for this long after a page has asked for one."""
_READERS: dict[str, Callable[[Any], object]] = {
    "status": lambda message: json.loads(message.data),
    **dict.fromkeys(("preview", "camera_info"), lambda message: message),
}
"""The gate's status is passed on as it is, whatever its cause. Messages that are seldom needed are read only then."""


class CabNode(SettingsNode):
    def __init__(self) -> None:
        super().__init__(cab_topics.CAB, ("profile", "only_cameras", "folder"))
        profile, namespace = self.own["profile"] or "tractor", self.get_namespace().strip("/")
        jobs = profile_jobs(profile, self.settings)
        jobs = tuple(job for job in jobs if job.camera in (self.own["only_cameras"] or [job.camera]))
        folder = Path(self.own["folder"]) if self.own["folder"] else None
        base_from = lookup_for(self, self.settings.frames.base)
        self._around = Surroundings(self.settings, base_from, namespace=namespace, folder=folder)
        self.machine = Machine(profile, jobs, self._around)
        self.heard = Heard(self.machine)
        for topic in self.machine.shown_topics():
            self.listen(topic.name, partial(self._hear, topic))
        self.listen("diagnostics", self._hear_diagnostics)
        self._sent = {topic: self.outlet(topic.name) for topic in (cab_topics.HEARTBEAT, cab_topics.FIELD_CHOICE)}
        self._engage = self.create_client(SetBool, ros_name(cab_topics.ENGAGE.name, self.settings))
        self._adjust = self.create_client(SetParameters, f"{GATE}/set_parameters")
        self._previews: list[Any] = []
        self._watched_s = -_WATCHED_S
        self.every(0.25, self._follow_watchers)

    def engage(self, wanted: bool) -> Future[Any]:
        return self._call(self._engage, SetBool.Request(data=wanted))

    def adjust(self, name: str, value: float) -> Future[Any]:
        parameters = [Parameter(name, value=value).to_parameter_msg()]
        return self._call(self._adjust, SetParameters.Request(parameters=parameters))

    def send(self, topic: Topic, value: object) -> None:
        write = form_of(topic.name, self.settings).write
        assert write
        self._sent[topic].send(write(value, self.settings) or {})

    def note_watcher(self) -> None:
        self._watched_s = time.monotonic()

    def cameras(self) -> dict[str, Camera]:
        """While someone watches. Raises an InputError for one that is not known yet."""
        cameras = {}
        for job in self.machine.jobs:
            rig, info = Rig(job.camera, self.settings.camera(job.camera)), topics.camera_info(job.camera)
            rig.reported_lens = self.heard.last(info) and incoming.lens(self.heard.last(info))
            picture, preview = self.heard.last(topics.picture_size(job)), self.heard.last(cab_topics.preview(job))
            if not (picture and preview):
                raise InputError(f"no picture from the {job.camera} camera has come yet")
            cameras[job.camera] = rig.camera_in(picture.size, preview.header.frame_id, self._around.base_from)
        return cameras

    def _call(self, client: Any, request: Any) -> Future[Any]:
        answer: Future[Any] = Future()
        answer.set_running_or_notify_cancel()
        self.spinner.create_task(
            lambda: client.call_async(request).add_done_callback(lambda call: answer.set_result(call.result()))
        )
        return answer

    def _hear(self, topic: Topic, message: Any) -> None:
        own, read = _READERS.get(topic.name.rpartition("/")[2]), form_of(topic.name, self.settings).read
        try:
            self.heard.add(topic, own(message) if own else read and read(message, self._around))
        except Exception as error:  # No check foresees every malformed message.
            self.get_logger().warning(f"{topic.name}: cannot show it: {error}", throttle_duration_sec=30.0)

    def _hear_diagnostics(self, message: Any) -> None:
        for status in message.status:
            namespace, _, name = status.name.rpartition("/")
            if status.hardware_id == "fieldbot" and namespace.strip("/") == self._around.namespace:
                values = {item.key: item.value for item in status.values}
                self.heard.add_report(name, ord(status.level), status.message, values)

    def _follow_watchers(self) -> None:
        """The models' nodes encode pictures only while someone subscribes."""
        if time.monotonic() - self._watched_s > _WATCHED_S:
            while self._previews:
                self.destroy_subscription(self._previews.pop())
        elif not self._previews:
            wanted = [*self.machine.previews, *map(topics.camera_info, cameras_of(self.machine.jobs))]
            self._previews = [self.listen(topic.name, partial(self._hear, topic)) for topic in wanted]
