"""tf2, which only a ROS installation has."""

from importlib.util import find_spec
from typing import Any

from fieldbot_core.errors import InputError
from fieldbot_core.poses import Pose
from fieldbot_core.values import Floats
from fieldbot_machine.ros import incoming, outgoing
from fieldbot_machine.ros.filling import fill, message_class

HAS_TF2 = find_spec("tf2_ros") is not None
if HAS_TF2:
    import tf2_ros
    from rclpy.time import Time


class MountLookup:
    def __init__(self, node: Any, base_frame: str) -> None:
        self._base_frame = base_frame
        self._buffer = tf2_ros.Buffer()
        self._listener = tf2_ros.TransformListener(self._buffer, node)

    def base_from(self, frame: str) -> Floats:
        try:
            return incoming.transform(self._buffer.lookup_transform(self._base_frame, frame, Time()).transform)
        except tf2_ros.TransformException as error:
            raise InputError(
                f"tf2 has no transform from {self._base_frame} to {frame!r}; publish it, or set the camera's mount"
            ) from error


class PoseBroadcaster:
    """Lets RViz place `base_link` in `odom`. Without tf2 there is no RViz either, and it sends nothing."""

    def __init__(self, node: Any, odom_frame: str, base_frame: str) -> None:
        self._frames = odom_frame, base_frame
        self._broadcaster = tf2_ros.TransformBroadcaster(node) if HAS_TF2 else None

    def send(self, pose: Pose) -> None:
        if self._broadcaster:
            place = outgoing.pose(pose.x_m, pose.y_m, pose.yaw_rad)
            fields = {
                "header": outgoing.header(pose.stamp_s, self._frames[0]),
                "child_frame_id": self._frames[1],
                "transform": {"translation": place["position"], "rotation": place["orientation"]},
            }
            self._broadcaster.sendTransform(fill(message_class("geometry_msgs/TransformStamped")(), fields))
