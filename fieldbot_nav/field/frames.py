"""Poses as frames. In a pass's frame, x runs along its line in the direction of work, and y to the left."""

from dataclasses import replace

import numpy as np

from fieldbot_core.poses import Pose, turn_between


def within(frame: Pose, pose: Pose) -> Pose:
    """The pose as seen from `frame`."""
    x_m, y_m = frame.to_base(np.array([pose.x_m, pose.y_m])).tolist()
    return replace(pose, x_m=x_m, y_m=y_m, yaw_rad=turn_between(frame, pose))


def out_of(frame: Pose, pose: Pose) -> Pose:
    """The opposite of `within`."""
    return within(inverse(frame), pose)


def inverse(frame: Pose) -> Pose:
    return within(frame, Pose(frame.stamp_s))


def place(x_m: float = 0.0, y_m: float = 0.0, yaw_rad: float = 0.0) -> Pose:
    return Pose(0.0, x_m, y_m, yaw_rad)
