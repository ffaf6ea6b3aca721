"""What a node needs in order to place a stage's results: the pictures' size, the calibration and the mount."""

from typing import Any

from fieldbot_core.camera import Camera
from fieldbot_core.errors import InputError
from fieldbot_core.rig import Rig
from fieldbot_core.stages import CAMERA_OF
from fieldbot_machine.ros import incoming
from fieldbot_machine.ros.node import NEWEST, StageNode
from fieldbot_machine.ros.topics import info_topic, picture_topics
from fieldbot_machine.ros.transforms import HAS_TF2, MountLookup


class PictureSize:
    def __init__(self, node: StageNode, stage: str) -> None:
        self._camera_name = CAMERA_OF[stage]
        self._size: tuple[int, int] | None = None
        node.listen(f"{stage}/picture_info", self._on_picture_info)

    @property
    def size(self) -> tuple[int, int]:
        if self._size is None:
            raise InputError(f"no picture from the {self._camera_name} camera has come yet")
        return self._size

    def _on_picture_info(self, message: Any) -> None:
        self._size = message.width, message.height


class CameraFeed(PictureSize):
    def __init__(self, node: StageNode, stage: str) -> None:
        super().__init__(node, stage)
        name = CAMERA_OF[stage]
        settings = getattr(node.settings, name)
        self._rig = Rig(name, settings)
        self._mounts = MountLookup(node, node.settings.frames.base) if self._rig.needs_transform and HAS_TF2 else None
        self._info: Any = None
        node.listen(info_topic(next(iter(picture_topics(name, settings)))), self._on_calibration, NEWEST)

    def camera(self, frame: str) -> Camera:
        """The camera of the newest picture, whose header names `frame`."""
        size = self.size
        if self._info is not None:
            self._rig.reported_lens, self._info = incoming.lens(self._info), None
        if self._mounts:
            self._rig.reported_mount = self._mounts.base_from(frame)
        return self._rig.camera(size)

    def _on_calibration(self, message: Any) -> None:
        self._info = message
