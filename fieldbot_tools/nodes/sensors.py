"""Publishes what a machine's sensors would, with the clock that goes with it."""

from collections.abc import Iterable

from fieldbot_core.lens import Lens
from fieldbot_core.poses import Pose
from fieldbot_core.ros import outgoing
from fieldbot_core.ros.node import StageNode
from fieldbot_core.ros.transforms import PoseBroadcaster
from fieldbot_tools.recordings.events import Shot


class SensorOutlets:
    def __init__(self, node: StageNode, cameras: Iterable[str]) -> None:
        self._frames = node.settings.frames
        self._clock, self._odometry = node.outlet("/clock"), node.outlet("odom")
        self._transforms = PoseBroadcaster(node, self._frames.odom, self._frames.base)
        self._cameras = {
            name: (node.outlet(f"{name}/camera_info"), node.outlet(f"{name}/image_raw")) for name in cameras
        }

    @property
    def heard(self) -> bool:
        """The stages' nodes are up and have subscribed."""
        return all(outlet.wanted for outlets in self._cameras.values() for outlet in outlets)

    def send_time(self, now_s: float) -> None:
        self._clock.send({"clock": outgoing.time(now_s)})

    def send_pose(self, pose: Pose) -> None:
        self._odometry.send(outgoing.odometry(pose, self._frames.odom, self._frames.base))
        self._transforms.send(pose)

    def send_shot(self, shot: Shot, lens: Lens) -> None:
        info, image = self._cameras[shot.camera]
        header = outgoing.header(shot.picture.stamp_s, shot.camera)
        info.send(outgoing.camera_info(header, lens))
        image.send(outgoing.image(header, shot.picture.pixels))
