"""`run.mcap`: a run's results as ROS 2 messages. It holds no command topic, so playing it cannot move a machine."""

from pathlib import Path

from fieldbot_core.camera import Camera
from fieldbot_core.poses import Pose
from fieldbot_core.settings import Settings
from fieldbot_machine import topics
from fieldbot_machine.ros import outgoing
from fieldbot_machine.ros.forms import form_of
from fieldbot_tools.recordings.bag_writer import BagWriter


class ResultsBag:
    def __init__(self, path: Path, settings: Settings) -> None:
        self._bag, self._settings = BagWriter(path), settings
        self._mounts: dict[str, outgoing.Fields] = {}

    def write(self, topic: str, now_s: float, value: object) -> None:
        write = form_of(topic, self._settings).write
        if write and (message := write(value, self._settings)):
            self._bag.write(topic, now_s, message)

    def add_pose(self, now_s: float, pose: Pose) -> None:
        self.write(topics.ODOM.name, now_s, pose)
        self._bag.write("tf", now_s, outgoing.pose_transform(pose, self._settings.frames))

    def add_camera(self, now_s: float, frame: str, camera: Camera) -> None:
        """A latched topic keeps only its last message, so each has every camera."""
        if frame not in self._mounts:
            self._mounts[frame] = outgoing.transform(now_s, self._settings.frames.base, frame, camera.base_from_optical)
            self._bag.write("tf_static", now_s, {"transforms": list(self._mounts.values())}, latched=True)

    def close(self) -> None:
        self._bag.close()
