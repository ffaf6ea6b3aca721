"""Values as message fields. They are plain dicts, which fill both rclpy's messages and a bag's."""

import math
from typing import Any

import numpy as np

from fieldbot_core.lens import Lens
from fieldbot_core.poses import Pose
from fieldbot_core.values import Boxes, Drive, Lane, PickTarget, Pixels, ToolCommand, Valves

Fields = dict[str, Any]
BOX_COLUMNS = ("x1", "y1", "x2", "y2", "score", "class_id")
GANTRY_JOINTS = ("gantry_x", "gantry_y", "gripper")
_FLOAT32 = 7
_UNOBSERVED = 1e6


def time(stamp_s: float) -> Fields:
    whole = math.floor(stamp_s)
    return {"sec": whole, "nanosec": min(round((stamp_s - whole) * 1e9), 999_999_999)}


def header(stamp: Any, frame: str) -> Fields:
    """`stamp` is seconds, or a received message's stamp, which then stays exact to the nanosecond."""
    return {"stamp": stamp if hasattr(stamp, "nanosec") else time(stamp), "frame_id": frame}


def pose(x_m: float, y_m: float, yaw_rad: float = 0.0) -> Fields:
    return {
        "position": {"x": float(x_m), "y": float(y_m)},
        "orientation": {"z": math.sin(yaw_rad / 2), "w": math.cos(yaw_rad / 2)},
    }


def image(head: Any, pixels: Pixels) -> Fields:
    height, width = pixels.shape[:2]
    encoding = "mono8" if pixels.ndim == 2 else "bgr8"
    return {
        "header": head,
        "height": height,
        "width": width,
        "encoding": encoding,
        "step": pixels.size // height,
        "data": pixels.ravel(),
    }


def camera_info(head: Any, lens: Lens) -> Fields:
    matrix = np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]])
    return {
        "header": head,
        "width": lens.width,
        "height": lens.height,
        "distortion_model": lens.model,
        "d": [float(value) for value in lens.distortion or [0] * 5],
        "k": matrix.ravel().tolist(),
        "r": np.eye(3).ravel().tolist(),
        "p": np.column_stack([matrix, np.zeros(3)]).ravel().tolist(),
    }


def twist(speed_m_s: float, yaw_rate_rad_s: float) -> Fields:
    return {"linear": {"x": float(speed_m_s)}, "angular": {"z": float(yaw_rate_rad_s)}}


def drive(command: Drive, frame: str) -> Fields:
    return {"header": header(command.stamp_s, frame), "twist": twist(command.speed_m_s, command.yaw_rate_rad_s)}


def odometry(state: Pose, odom_frame: str, base_frame: str) -> Fields:
    return {
        "header": header(state.stamp_s, odom_frame),
        "child_frame_id": base_frame,
        "pose": {"pose": pose(state.x_m, state.y_m, state.yaw_rad)},
        "twist": {"twist": twist(state.speed_m_s, state.yaw_rate_rad_s)},
    }


def offset(head: Any, lane: Lane) -> Fields:
    covariance = np.eye(6) * _UNOBSERVED
    covariance[np.ix_([1, 5], [1, 5])] = lane.covariance[:2, :2]
    return {
        "header": head,
        "pose": {"pose": pose(0, lane.offset_m, lane.heading_rad), "covariance": covariance.ravel().tolist()},
    }


def path(head: Any, lane: Lane | None) -> Fields:
    """Empty when there is no lane."""
    if lane is None:
        return {"header": head}
    poses = [
        {
            "header": head,
            "pose": pose(x_m, lane.y_at(x_m), math.atan(math.tan(lane.heading_rad) + lane.curvature_per_m * x_m)),
        }
        for x_m in np.linspace(0, max(lane.seen_to_m, 0.1), 12)
    ]
    return {"header": head, "poses": poses}


def boxes(head: Any, found: Boxes) -> Fields:
    rows = np.column_stack([found.corners, found.scores, found.class_ids]).astype("<f4")
    return {
        "header": head,
        "height": 1,
        "width": len(rows),
        "fields": [
            {"name": name, "offset": 4 * index, "datatype": _FLOAT32, "count": 1}
            for index, name in enumerate(BOX_COLUMNS)
        ],
        "point_step": 4 * len(BOX_COLUMNS),
        "row_step": rows.nbytes,
        "data": rows.ravel().view(np.uint8),
        "is_dense": True,
    }


def tool_command(command: ToolCommand, odom_frame: str, base_frame: str) -> tuple[str, Fields]:
    """The last part of the topic's name, and the message."""
    if isinstance(command, PickTarget):
        return "target", {"header": header(command.stamp_s, odom_frame), "pose": pose(command.x_m, command.y_m)}
    head = header(command.stamp_s, base_frame)
    if isinstance(command, Valves):
        names = [f"nozzle_{index}" for index in range(len(command.open))]
        return "valves", {"header": head, "name": names, "position": [float(is_open) for is_open in command.open]}
    points = [
        {"positions": position.tolist(), "velocities": velocity.tolist(), "time_from_start": time(float(time_s))}
        for time_s, position, velocity in zip(command.times_s, command.positions, command.velocities, strict=True)
    ]
    return "trajectory", {"header": head, "joint_names": list(GANTRY_JOINTS), "points": points}
