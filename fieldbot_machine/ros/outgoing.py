"""Values as message fields. They are plain dicts, which fill both rclpy's messages and a bag's."""

import cmath
import math
from typing import Any

import cv2
import numpy as np

from fieldbot_core.lens import Lens
from fieldbot_core.poses import Pose
from fieldbot_core.position import MapLink, Tilt
from fieldbot_core.settings import FrameSettings
from fieldbot_core.values import Boxes, Drive, Fix, Floats, Lane, PickTarget, Pixels, ToolCommand, Valves

Fields = dict[str, Any]
BOX_COLUMNS = ("x1", "y1", "x2", "y2", "score", "class_id")
GANTRY_JOINTS = ("gantry_x", "gantry_y", "gripper")
_FLOAT32 = 7
_UNOBSERVED = 1e6
_DIAGONAL_KNOWN = 2


class Stamp(float):
    """Seconds that remember their message's stamp, which a float cannot hold to the nanosecond."""

    exact: tuple[int, int]


def time(stamp_s: float) -> Fields:
    if isinstance(stamp_s, Stamp):
        return dict(zip(("sec", "nanosec"), stamp_s.exact, strict=True))
    whole = math.floor(stamp_s)
    return {"sec": whole, "nanosec": min(round((stamp_s - whole) * 1e9), 999_999_999)}


def header(stamp_s: float, frame: str) -> Fields:
    return {"stamp": time(stamp_s), "frame_id": frame}


def pose(x_m: float, y_m: float, yaw_rad: float = 0.0, roll_rad: float = 0.0, pitch_rad: float = 0.0) -> Fields:
    turn, roll, pitch = (cmath.rect(1, angle / 2) for angle in (yaw_rad, roll_rad, pitch_rad))
    xy = turn * complex(roll.imag * pitch.real, roll.real * pitch.imag)
    wz = turn * complex(roll.real * pitch.real, -roll.imag * pitch.imag)
    return {
        "position": {"x": float(x_m), "y": float(y_m)},
        "orientation": {"x": xy.real, "y": xy.imag, "z": wz.imag, "w": wz.real},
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


def twist(motion: Drive | Pose) -> Fields:
    return {"linear": {"x": float(motion.speed_m_s)}, "angular": {"z": float(motion.yaw_rate_rad_s)}}


def fix(place: Fix) -> Fields:
    return {
        "header": header(place.stamp_s, ""),
        "status": {"status": 0},
        "latitude": place.latitude_deg,
        "longitude": place.longitude_deg,
        "position_covariance": np.diag([place.accuracy_m**2, place.accuracy_m**2, _UNOBSERVED]).ravel().tolist(),
        "position_covariance_type": _DIAGONAL_KNOWN,
    }


def imu(tilt: Tilt, base_frame: str) -> Fields:
    orientation = pose(0, 0, 0, tilt.roll_rad, tilt.pitch_rad)["orientation"]
    return {"header": header(tilt.stamp_s, base_frame), "orientation": orientation}


def transform(stamp_s: float, parent: str, child: str, parent_from_child: Floats) -> Fields:
    turn = cv2.Rodrigues(parent_from_child[:3, :3])[0].ravel()
    half_rad = float(np.linalg.norm(turn)) / 2
    quaternion = [*(turn * np.sinc(half_rad / math.pi) / 2).tolist(), math.cos(half_rad)]
    shift = dict(zip("xyz", parent_from_child[:3, 3].tolist(), strict=True))
    return {
        "header": header(stamp_s, parent),
        "child_frame_id": child,
        "transform": {"translation": shift, "rotation": dict(zip("xyzw", quaternion, strict=True))},
    }


def pose_transform(state: Pose, frames: FrameSettings) -> Fields:
    """A TFMessage that places the base frame in `odom`."""
    return _planar_transform(header(state.stamp_s, frames.odom), frames.base, state)


def map_link(link: MapLink, map_frame: str, odom_frame: str) -> Fields:
    return _planar_transform(header(link.stamp_s, map_frame), odom_frame, link.map_from_odom)


def _planar_transform(head: Fields, child: str, state: Pose) -> Fields:
    place = pose(state.x_m, state.y_m, state.yaw_rad)
    link = {"translation": place["position"], "rotation": place["orientation"]}
    return {"transforms": [{"header": head, "child_frame_id": child, "transform": link}]}


def odometry(state: Pose, odom_frame: str, base_frame: str) -> Fields:
    return {
        "header": header(state.stamp_s, odom_frame),
        "child_frame_id": base_frame,
        "pose": {"pose": pose(state.x_m, state.y_m, state.yaw_rad, state.roll_rad, state.pitch_rad)},
        "twist": {"twist": twist(state)},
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


def tool_command(command: ToolCommand, frames: FrameSettings) -> Fields:
    if isinstance(command, PickTarget):
        return {"header": header(command.stamp_s, frames.odom), "pose": pose(command.x_m, command.y_m)}
    head = header(command.stamp_s, frames.base)
    if isinstance(command, Valves):
        names = [f"nozzle_{index}" for index in range(len(command.open))]
        return {"header": head, "name": names, "position": [float(is_open) for is_open in command.open]}
    points = [
        {"positions": position.tolist(), "velocities": velocity.tolist(), "time_from_start": time(float(time_s))}
        for time_s, position, velocity in zip(command.times_s, command.positions, command.velocities, strict=True)
    ]
    return {"header": head, "joint_names": list(GANTRY_JOINTS), "points": points}
