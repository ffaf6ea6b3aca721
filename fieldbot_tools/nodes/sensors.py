"""Publishes what a machine's sensors would, with the clock that goes with it."""

from fieldbot_core.lens import Lens
from fieldbot_core.poses import Pose
from fieldbot_core.stages import cameras_of
from fieldbot_core.values import Frame
from fieldbot_machine.ros import outgoing
from fieldbot_machine.ros.node import StageNode
from fieldbot_machine.ros.transforms import PoseBroadcaster


class SensorOutlets:
    def __init__(self, node: StageNode, stages: tuple[str, ...]) -> None:
        self._frames = node.settings.frames
        self._clock, self._odometry = node.outlet("/clock"), node.outlet("odom")
        self._transforms = PoseBroadcaster(node, self._frames.odom, self._frames.base)
        self._cameras = {
            name: (node.outlet(f"{name}/camera_info"), node.outlet(f"{name}/image_raw")) for name in cameras_of(stages)
        }
        self._node, self._stages = node, stages

    @property
    def heard(self) -> bool:
        """The stages' nodes are up and have subscribed."""
        resolved = (self._node.resolve_topic_name(f"{stage}/picture_info") for stage in self._stages)
        return all(map(self._node.count_publishers, resolved)) and all(
            image.wanted for _, image in self._cameras.values()
        )

    def send_time(self, now_s: float) -> None:
        self._clock.send({"clock": outgoing.time(now_s)})

    def send_pose(self, pose: Pose) -> None:
        self._odometry.send(outgoing.odometry(pose, self._frames.odom, self._frames.base))
        self._transforms.send(pose)

    def send_shot(self, frame: Frame, lens: Lens | None) -> None:
        if frame.camera not in self._cameras:
            return
        info, image = self._cameras[frame.camera]
        header = outgoing.header(frame.picture.stamp_s, frame.camera)
        if lens:
            info.send(outgoing.camera_info(header, lens))
        image.send(outgoing.image(header, frame.picture.pixels))
