"""Odometry for a node."""

from fieldbot_core.poses import PoseHistory
from fieldbot_machine.ros import incoming
from fieldbot_machine.ros.node import STREAM, StageNode


def pose_feed(node: StageNode) -> PoseHistory:
    poses = PoseHistory()
    node.listen("odom", lambda message: poses.add(incoming.pose(message)), STREAM)
    node.health.need("odom")
    return poses
