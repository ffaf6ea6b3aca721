"""What a cheap camera on a moving machine does to a picture: shake, blur and noise."""

import math

import cv2
import numpy as np

from fieldbot_core.camera import Camera
from fieldbot_core.poses import Pose
from fieldbot_core.sim_settings import SimSettings
from fieldbot_core.values import Pixels
from fieldbot_sim.veils import Veils

_BUMPS_M = np.array([0.37, 0.9, 2.3])
_NOISE = 3


def motion_blur(pixels: Pixels, length_px: float, angle_rad: float) -> Pixels:
    half = int(length_px / 2) + 1
    tip = np.array([np.cos(angle_rad), np.sin(angle_rad)]) * length_px / 2
    kernel = np.zeros((2 * half + 1, 2 * half + 1), np.float32)
    x, y = np.round(half + np.linspace(-tip, tip, 32)).astype(int).T
    np.add.at(kernel, (y, x), 1 / 32)
    return cv2.filter2D(pixels, -1, kernel)


class Flaws:
    def __init__(self, camera: Camera, sim: SimSettings) -> None:
        lens = camera.lens
        self._camera, self._sim = camera, sim
        self._rng = np.random.default_rng([sim.seed, 5])
        self._phases = self._rng.uniform(0, math.tau, (2, len(_BUMPS_M)))
        self._matrix = np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]])
        self._grain = self._rng.integers(-_NOISE, _NOISE + 1, (2 * lens.height, lens.width, 3), np.int8)

    def __call__(self, pixels: Pixels, pose: Pose, veils: Veils | None = None) -> Pixels:
        sim, lens, speed = self._sim, self._camera.lens, abs(pose.speed_m_s)
        waves = np.sin(math.tau * pose.x_m / _BUMPS_M + self._phases).sum(axis=1) * math.sqrt(2 / len(_BUMPS_M))
        roll, pitch = waves * math.radians(sim.shake_deg) * math.sqrt(speed)
        turn = cv2.Rodrigues(np.array([roll, pitch, 0]) @ self._camera.base_from_optical[:3, :3])[0]
        shaken = self._matrix @ turn @ np.linalg.inv(self._matrix)
        pixels = cv2.warpPerspective(pixels, shaken, lens.size, borderMode=cv2.BORDER_REFLECT)
        # As for the ground in the middle of the picture's lower half.
        ground = self._camera.to_ground(np.array([0.5, 0.75]) * lens.size)
        x, y = np.diff(self._camera.to_pixels(ground + np.array([[0, 0], [speed * sim.exposure_s, 0]])), axis=0)[0]
        if math.hypot(x, y) > 1:
            pixels = motion_blur(pixels, math.hypot(x, y), math.atan2(y, x))
        pixels = veils(pixels) if veils else pixels
        start = int(self._rng.integers(len(pixels)))
        return cv2.add(pixels, self._grain[start : start + len(pixels)], dtype=cv2.CV_8U)
