"""A lens on a machine: between pixels and the ground, which is z = 0 in `base_link`."""

from dataclasses import dataclass

import cv2
import numpy as np

from fieldbot_core.errors import SetupError
from fieldbot_core.lens import Lens
from fieldbot_core.schema import validate
from fieldbot_core.settings import Mount
from fieldbot_core.values import Flags, Floats

_LEVEL_FROM_OPTICAL = np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]])


def mount_matrix(mount: Mount) -> Floats:
    """`base_from_optical`, 4×4: yaw, then pitch, then roll, as in URDF."""
    angles = np.radians([mount.roll_deg, mount.pitch_deg, mount.yaw_deg])
    roll, pitch, yaw = (cv2.Rodrigues(axis)[0] for axis in np.diag(angles))
    matrix = np.eye(4)
    matrix[:3, :3] = yaw @ pitch @ roll @ _LEVEL_FROM_OPTICAL
    matrix[:3, 3] = mount.x_m, mount.y_m, mount.height_m
    return matrix


def mount_from_matrix(base_from_optical: Floats) -> Mount:
    turn = base_from_optical[:3, :3] @ _LEVEL_FROM_OPTICAL.T
    level = np.hypot(turn[0, 0], turn[1, 0])
    # Straight down, roll and yaw are the same turn, and yaw takes it all.
    roll, yaw = (
        np.arctan2([turn[2, 1], turn[1, 0]], [turn[2, 2], turn[0, 0]])
        if level > 1e-6
        else (0, np.arctan2(-turn[0, 1], turn[1, 1]))
    )
    roll_deg, pitch_deg, yaw_deg = np.degrees([roll, np.arctan2(-turn[2, 0], level), yaw]).tolist()
    x_m, y_m, height_m = base_from_optical[:3, 3].tolist()
    values = {
        "x_m": x_m,
        "y_m": y_m,
        "height_m": height_m,
        "pitch_deg": pitch_deg,
        "yaw_deg": yaw_deg,
        "roll_deg": roll_deg,
    }
    return validate(Mount, values, "the camera's transform")


def is_optical(base_from_frame: Floats, name: str) -> bool:
    """An optical frame looks along z, with x to the right. A body frame looks along x, with z up.

    So z that points at the sky, or x that points at the ground, gives a body frame away. Only a camera on its side
    looks the same, and then the frame's name decides.
    """
    x_up, y_up, z_up = base_from_frame[2, :3].tolist()
    if z_up > 0.7 or (z_up > -0.05 and abs(x_up) > 0.5):
        return False
    return abs(x_up) < max(abs(y_up), 0.25) or "optical" in name


@dataclass(frozen=True, eq=False)
class Camera:
    lens: Lens
    base_from_optical: Floats

    def __post_init__(self) -> None:
        if not self.position[2] > 0:
            raise SetupError(
                f"the camera is at height {self.position[2]:.2f} m; the base frame must lie on the ground below it"
            )

    @property
    def position(self) -> Floats:
        return self.base_from_optical[:3, 3]

    def to_optical(self, points: Floats) -> Floats:
        return np.asarray((points - self.position) @ self.base_from_optical[:3, :3])

    def to_pixels(self, points: Floats) -> Floats:
        """Pixels of points in `base_link`: (..., 3), or (..., 2) on the ground."""
        if points.shape[-1] == 2:
            points = np.concatenate([points, np.zeros_like(points[..., :1])], axis=-1)
        return self.lens.project(self.to_optical(points))

    def to_ground(self, pixels: Floats) -> Floats:
        """Ground points (..., 2) under pixels; NaN at and above the horizon."""
        rays = self.lens.rays(pixels) @ self.base_from_optical[:3, :3].T
        fall = np.where(rays[..., 2:] < -1e-6, -rays[..., 2:], np.nan)
        return np.asarray(self.position[:2] + rays[..., :2] * self.position[2] / fall)

    def shows(self, pixels: Floats) -> Flags:
        return np.asarray(((pixels >= -0.5) & (pixels <= np.subtract(self.lens.size, 0.5))).all(axis=-1))
