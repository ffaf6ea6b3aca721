"""What a node needs in order to lay a picture on the ground: odometry, calibration and mount."""

from typing import Any

from fieldbot_core.camera import Camera
from fieldbot_core.errors import InputError
from fieldbot_core.poses import PoseHistory
from fieldbot_core.rig import Rig
from fieldbot_core.ros import incoming
from fieldbot_core.ros.node import NEWEST, STREAM, StageNode
from fieldbot_core.ros.topics import info_topic, picture_topics
from fieldbot_core.ros.transforms import HAS_TF2, MountLookup


class GeometryFeed:
    def __init__(self, node: StageNode, stage: str, camera: str) -> None:
        settings = getattr(node.settings, camera)
        self.poses = PoseHistory()
        self._rig = Rig(camera, settings)
        self._size: tuple[int, int] | None = None
        self._mounts = MountLookup(node, node.settings.frames.base) if self._rig.needs_transform and HAS_TF2 else None
        node.listen("odom", lambda message: self.poses.add(incoming.pose(message)), STREAM)
        node.listen(info_topic(next(iter(picture_topics(camera, settings)))), self._on_calibration, NEWEST)
        node.listen(f"{stage}/picture_info", self._on_picture_info)
        node.health.need("odom")

    def camera(self, frame: str) -> Camera:
        """The camera of the newest picture, whose header names `frame`."""
        if self._size is None:
            raise InputError(f"no picture from the {self._rig.name} camera has come yet")
        if self._mounts:
            self._rig.reported_mount = self._mounts.base_from(frame)
        return self._rig.camera(self._size)

    def _on_calibration(self, message: Any) -> None:
        self._rig.reported_lens = incoming.lens(message)

    def _on_picture_info(self, message: Any) -> None:
        self._size = message.width, message.height
