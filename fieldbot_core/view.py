"""What the view check has found out about one camera."""

from dataclasses import dataclass

import cv2
import numpy as np

from fieldbot_core.camera import Camera


@dataclass(frozen=True)
class Correction:
    """What to add to a camera's settings. The angles are about the machine's x, y and z axes."""

    roll_deg: float = 0.0
    pitch_deg: float = 0.0
    yaw_deg: float = 0.0
    height_m: float = 0.0
    delay_s: float = 0.0

    def applied_to(self, camera: Camera) -> Camera:
        mount = camera.base_from_optical.copy()
        mount[:3, :3] = cv2.Rodrigues(np.radians([self.roll_deg, self.pitch_deg, self.yaw_deg]))[0] @ mount[:3, :3]
        mount[2, 3] += self.height_m
        return Camera(camera.lens, mount)


@dataclass(frozen=True)
class Slip:
    """For each metre that odometry counts: how much less the machine drives, and how far it slides to the left."""

    along: float = 0.0
    aside: float = 0.0


@dataclass(frozen=True)
class View:
    stamp_s: float
    camera: str
    clear: bool
    """The newest pictures show the ground, and it moves as it should."""
    correction: Correction = Correction()
    slip: Slip = Slip()

    @property
    def deviations(self) -> dict[str, float]:
        """By name: what is not zero."""
        slip = {f"slip_{name}": round(value, 3) for name, value in vars(self.slip).items()}
        return {name: value for name, value in (vars(self.correction) | slip).items() if value}
