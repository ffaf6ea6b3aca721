"""Messages as values. rclpy's messages and those read from a bag have the same attributes, and both serve."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from fieldbot_core.calibration import lens_from_matrix
from fieldbot_core.errors import InputError
from fieldbot_core.lens import Lens
from fieldbot_core.poses import Pose
from fieldbot_core.values import Boxes, Drive, Fix, Floats, Lane, PickTarget, ToolCommand, Trajectory, Valves
from fieldbot_machine.ros.outgoing import BOX_COLUMNS, GANTRY_JOINTS


def seconds(stamp: Any) -> float:
    return float(stamp.sec + stamp.nanosec * 1e-9)


def rotation(quaternion: Any) -> Floats:
    vector, w = np.array([quaternion.x, quaternion.y, quaternion.z]), quaternion.w
    size = vector @ vector + w * w
    if not 0.5 < size < 2:
        raise InputError("an orientation is not a unit quaternion")
    turn = (w * w - vector @ vector) * np.eye(3) + 2 * np.outer(vector, vector) + 2 * w * np.cross(np.eye(3), vector)
    return np.asarray(turn / size)


def yaw(quaternion: Any) -> float:
    matrix = rotation(quaternion)
    return math.atan2(matrix[1, 0], matrix[0, 0])


def transform(message: Any) -> Floats:
    """A geometry_msgs/Transform as 4×4."""
    matrix = np.eye(4)
    matrix[:3, :3] = rotation(message.rotation)
    matrix[:3, 3] = message.translation.x, message.translation.y, message.translation.z
    return matrix


def pose(odometry: Any) -> Pose:
    place, motion = odometry.pose.pose, odometry.twist.twist
    return Pose(
        seconds(odometry.header.stamp),
        place.position.x,
        place.position.y,
        yaw(place.orientation),
        motion.linear.x,
        motion.angular.z,
    )


def lens(info: Any) -> Lens | InputError:
    """An unusable `camera_info` is no error until its calibration is needed, so the cause is returned."""
    matrix, distortion = (info.k, info.d) if hasattr(info, "k") else (info.K, info.D)  # ROS 2 and ROS 1
    try:
        full = lens_from_matrix((info.width, info.height), matrix, distortion, info.distortion_model)
        across, down, window = max(info.binning_x, 1), max(info.binning_y, 1), info.roi
        return replace(
            full,
            width=(window.width or full.width) // across,
            height=(window.height or full.height) // down,
            fx=full.fx / across,
            fy=full.fy / down,
            cx=(full.cx - window.x_offset + 0.5) / across - 0.5,
            cy=(full.cy - window.y_offset + 0.5) / down - 0.5,
        )
    except InputError as error:
        return InputError(f"camera_info: {error}")


def fix(message: Any) -> Fix | None:
    usable = message.status.status >= 0 and abs(message.latitude) <= 90 and abs(message.longitude) <= 180
    return Fix(seconds(message.header.stamp), message.latitude, message.longitude) if usable else None


def drive(stamp_s: float, twist: Any) -> Drive:
    speed = twist.linear.x
    return Drive(stamp_s, speed, twist.angular.z / speed if speed else 0.0)


def lane(offset: Any, path: Any) -> Lane:
    """From `road/offset` and `road/path` of one picture. The variances that are not sent are NaN."""
    x_m, y_m = np.array([[item.pose.position.x, item.pose.position.y] for item in path.poses]).T
    covariance = np.full((4, 4), np.nan)
    covariance[:2, :2] = np.reshape(offset.pose.covariance, (6, 6))[np.ix_([1, 5], [1, 5])]
    place = offset.pose.pose
    return Lane(
        seconds(offset.header.stamp),
        place.position.y,
        yaw(place.orientation),
        2 * np.polyfit(x_m, y_m, 2)[0],
        covariance,
        x_m[-1],
    )


def boxes(cloud: Any) -> Boxes:
    layout = [(field.name, field.offset) for field in cloud.fields]
    if layout != [(name, 4 * index) for index, name in enumerate(BOX_COLUMNS)] or len(cloud.data) != 24 * cloud.width:
        raise InputError(f"a box cloud must be one row of the float32 fields {', '.join(BOX_COLUMNS)}")
    rows = np.frombuffer(cloud.data, "<f4").reshape(-1, len(BOX_COLUMNS)).astype(float)
    if not np.isfinite(rows).all():
        raise InputError("a box holds a value that is not a finite number")
    return Boxes(seconds(cloud.header.stamp), rows[:, :4], rows[:, 4], rows[:, 5].astype(int))


def target(message: Any) -> PickTarget:
    return PickTarget(seconds(message.header.stamp), message.pose.position.x, message.pose.position.y)


def valves(message: Any) -> Valves:
    return Valves(seconds(message.header.stamp), tuple(bool(position > 0.5) for position in message.position))


def trajectory(message: Any) -> Trajectory:
    points = message.points
    if not points or any(
        len(values) != len(GANTRY_JOINTS) for point in points for values in (point.positions, point.velocities)
    ):
        raise InputError(f"a trajectory needs positions and velocities for {', '.join(GANTRY_JOINTS)}")
    return Trajectory(
        seconds(message.header.stamp),
        np.array([seconds(point.time_from_start) for point in points]),
        np.array([point.positions for point in points]),
        np.array([point.velocities for point in points]),
    )


TOOL_COMMANDS: dict[str, Callable[[Any], ToolCommand]] = {"target": target, "valves": valves, "trajectory": trajectory}
"""Readers by the last part of the topic's name."""
