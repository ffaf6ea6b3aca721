"""Messages as values. rclpy's messages and those read from a bag have the same attributes, and both serve."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from fieldbot_core.calibration import lens_from_matrix
from fieldbot_core.errors import InputError, SetupError
from fieldbot_core.lens import Lens
from fieldbot_core.poses import Pose
from fieldbot_core.position import MapLink, Tilt
from fieldbot_core.values import Boxes, Drive, Fix, Floats, PickTarget, Trajectory, Valves
from fieldbot_machine.ros.outgoing import BOX_COLUMNS, GANTRY_JOINTS, Stamp

_APPROXIMATED = 1
_UNSTATED_M, _LEAST_APPROXIMATED_M = (3.0, 1.5, 0.5), (1.5, 0.7, 0.02)
"""By a fix's status: plain, corrected by satellite, corrected from the ground. The last is not always RTK."""


def seconds(stamp: Any) -> float:
    stamp_s = Stamp(stamp.sec + stamp.nanosec * 1e-9)
    stamp_s.exact = stamp.sec, stamp.nanosec
    return stamp_s


def _squared_length(quaternion: Any) -> float:
    size = quaternion.x**2 + quaternion.y**2 + quaternion.z**2 + quaternion.w**2
    if not 0.5 < size < 2:
        raise InputError("an orientation is not a unit quaternion")
    return float(size)


def rotation(quaternion: Any) -> Floats:
    vector, w, size = _vector(quaternion), quaternion.w, _squared_length(quaternion)
    turn = (w * w - vector @ vector) * np.eye(3) + 2 * np.outer(vector, vector) + 2 * w * np.cross(np.eye(3), vector)
    return np.asarray(turn / size)


def yaw(quaternion: Any) -> float:
    """Without NumPy, since three nodes do this for each odometry message."""
    x, y, z, w = quaternion.x, quaternion.y, quaternion.z, quaternion.w
    return math.atan2(2 * (w * z + x * y), _squared_length(quaternion) - 2 * (y * y + z * z))


def _lean(stamp_s: float, quaternion: Any) -> Tilt:
    x, y, z, w = quaternion.x, quaternion.y, quaternion.z, quaternion.w
    return Tilt.from_up(stamp_s, 2 * (x * z - w * y), 2 * (y * z + w * x), w * w + z * z - x * x - y * y)


def transform(message: Any) -> Floats:
    """A geometry_msgs/Transform as 4×4."""
    matrix = np.eye(4)
    matrix[:3, :3] = rotation(message.rotation)
    matrix[:3, 3] = _vector(message.translation)
    return matrix


def pose(odometry: Any, base_frame: str, base_from: Callable[[str], Floats | None]) -> Pose:
    """The pose of the base frame. Odometry may describe another one, such as a sensor's."""
    place, motion, child = odometry.pose.pose, odometry.twist.twist, odometry.child_frame_id.lstrip("/")
    stamp_s = seconds(odometry.header.stamp)
    if child in ("", base_frame.lstrip("/")):
        lean, planar = _lean(stamp_s, place.orientation), (place.position.x, place.position.y, yaw(place.orientation))
        return Pose(stamp_s, *planar, motion.linear.x, motion.angular.z, lean.roll_rad, lean.pitch_rad)
    if (base_from_child := base_from(child)) is None:
        raise SetupError(
            f"odometry is of the frame {child!r}, and there is no transform from {base_frame} to it; publish one, "
            f"or set frames.base to {child} if that lies on the ground under the rear axle"
        )
    turn, lever = base_from_child[:3, :3], base_from_child[:3, 3]
    odom_from_base = rotation(place.orientation) @ turn.T
    x_m, y_m, _ = (_vector(place.position) - odom_from_base @ lever).tolist()
    spin = turn @ _vector(motion.angular)
    speed_m_s = float((turn @ _vector(motion.linear) - np.cross(spin, lever))[0])
    yaw_rad, lean = math.atan2(odom_from_base[1, 0], odom_from_base[0, 0]), Tilt.from_up(stamp_s, *odom_from_base[2])
    return Pose(stamp_s, x_m, y_m, yaw_rad, speed_m_s, float(spin[2]), lean.roll_rad, lean.pitch_rad)


def _vector(message: Any) -> Floats:
    return np.array([message.x, message.y, message.z])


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
    """Its accuracy is that of its worst direction. Where the covariance is missing or a guess, the status decides."""
    status, kind = min(message.status.status, 2), message.position_covariance_type
    if status < 0 or not (abs(message.latitude) <= 90 and abs(message.longitude) <= 180):
        return None
    east, both, _, _, north = map(float, message.position_covariance[:5])
    if not kind or east <= 0 or north <= 0:
        accuracy_m = _UNSTATED_M[status]
    else:
        accuracy_m = math.sqrt((east + north) / 2 + math.hypot((east - north) / 2, both))
        accuracy_m = max(accuracy_m, _LEAST_APPROXIMATED_M[status] if kind == _APPROXIMATED else 0)
    stamp_s = seconds(message.header.stamp)
    return Fix(stamp_s, message.latitude, message.longitude, accuracy_m) if math.isfinite(accuracy_m) else None


def tilt(imu: Any, base_frame: str, base_from: Callable[[str], Floats | None]) -> Tilt | None:
    """None from an IMU that gives no orientation, or whose mount is unknown."""
    frame = imu.header.frame_id.lstrip("/")
    mount = np.eye(4) if frame in ("", base_frame.lstrip("/")) else base_from(frame)
    if mount is None or imu.orientation_covariance[0] < 0:
        return None
    try:
        return Tilt.from_up(seconds(imu.header.stamp), *(mount[:3, :3] @ rotation(imu.orientation)[2]))
    except InputError:
        return None


def map_link(message: Any, map_frame: str, odom_frame: str) -> MapLink | None:
    """From a TFMessage, most of which hold other links."""
    wanted = map_frame.lstrip("/"), odom_frame.lstrip("/")
    for link in message.transforms:
        if (link.header.frame_id.lstrip("/"), link.child_frame_id.lstrip("/")) == wanted:
            stamp_s, shift = seconds(link.header.stamp), link.transform.translation
            with suppress(InputError):
                if math.isfinite(shift.x + shift.y):
                    return MapLink(stamp_s, Pose(stamp_s, shift.x, shift.y, yaw(link.transform.rotation)))
    return None


def drive(stamp_s: float, twist: Any) -> Drive:
    speed = twist.linear.x
    return Drive(stamp_s, speed, twist.angular.z / speed if speed else 0.0)


def boxes(cloud: Any) -> Boxes:
    layout = [(field.name, field.offset) for field in cloud.fields]
    if layout != [(name, 4 * index) for index, name in enumerate(BOX_COLUMNS)] or len(cloud.data) != 24 * cloud.width:
        raise InputError(f"a box cloud must be one row of the float32 fields {', '.join(BOX_COLUMNS)}")
    rows = np.frombuffer(cloud.data, "<f4").reshape(-1, len(BOX_COLUMNS)).astype(float)
    if not np.isfinite(rows).all():
        raise InputError("a box holds a value that is not a finite number")
    return Boxes(seconds(cloud.header.stamp), rows[:, :4], rows[:, 4], rows[:, 5].astype(int), cloud.header.frame_id)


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
