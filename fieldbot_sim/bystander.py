"""Someone or something in the machine's way: a drawn figure or a real cut-out, upright among the plants."""

from pathlib import Path

import cv2
import numpy as np

from fieldbot_core.camera import Camera
from fieldbot_core.errors import InputError
from fieldbot_core.pictures import decode_picture, list_pictures
from fieldbot_core.poses import Pose
from fieldbot_core.settings import Settings
from fieldbot_core.sim_settings import SimSettings
from fieldbot_core.values import Floats, Pixels
from fieldbot_sim import scraps
from fieldbot_sim.figures import figure
from fieldbot_sim.obstacles import obstacle

_HEIGHTS_M = ((1.0, 2.5), (0.9, 1.75))
"""By a sprite's height over its width: a squat one is crouching."""
_CHILD = 0.6
_WALK_M, _WALK_M_S = 6.0, 1.2


class Bystander:
    def __init__(self, settings: Settings, line_m: float) -> None:
        sim, self._front_m, self._gap_m = settings.sim, settings.vehicle.body.front_m, np.inf
        rng = np.random.default_rng([sim.seed, 6])
        self._sprite, self._height_m = _sprite(sim, rng)
        rows, columns = self._sprite.shape[:2]
        self._width_m = self._height_m * columns / rows
        self._goal_m = line_m + rng.uniform(-0.9, 0.9)
        self._aside_m = rng.choice([-_WALK_M, _WALK_M]) if sim.bystander == "walking" else 0.0
        self._sets_off_m = _WALK_M / _WALK_M_S * settings.steering.speed_m_s
        """A walker starts when the machine is this near, and so would meet its front."""
        self._x_m, self._now_s = sim.length_m, np.inf

    @property
    def position(self) -> Floats:
        return np.array([self._x_m, self._goal_m + self._aside_m])

    def step(self, truth: Pose) -> None:
        self._gap_m = self._x_m - truth.x_m - self._front_m
        if self._gap_m < self._sets_off_m:
            step_m = _WALK_M_S * max(truth.stamp_s - self._now_s, 0)
            self._aside_m -= np.clip(self._aside_m, -step_m, step_m)
        self._now_s = truth.stamp_s

    def figures(self) -> dict[str, float]:
        return {"person_gap_m": round(self._gap_m, 2)}

    def draw(self, picture: Pixels, camera: Camera, pose: Pose) -> None:
        x_m, y_m = pose.to_base(self.position)
        left, right = y_m + self._width_m / 2, y_m - self._width_m / 2
        sides = [(left, self._height_m), (right, self._height_m), (right, 0), (left, 0)]
        pixels = camera.to_pixels(np.array([(x_m, *corner) for corner in sides]))
        if not (np.abs(pixels) < 4 * camera.lens.width).all():
            return
        size = np.maximum(np.ptp(pixels, axis=0).astype(int), 2)
        scraps.paste_between(picture, cv2.resize(self._sprite, size.tolist(), interpolation=cv2.INTER_AREA), pixels, 0)


def _sprite(sim: SimSettings, rng: np.random.Generator) -> tuple[Pixels, float]:
    """And its height."""
    if sim.bystander == "obstacle":
        return obstacle(rng)
    sprite = _cutout(Path(sim.people_photos), sim.seed) if sim.people_photos else figure(rng, sim.seed % 3 == 2)
    rows, columns = sprite.shape[:2]
    height_m = float(np.interp(rows / columns, *_HEIGHTS_M))
    if sim.bystander == "lying":
        return np.ascontiguousarray(np.rot90(sprite, rng.choice([1, 3]))), height_m * columns / rows
    return sprite, height_m * (_CHILD if sim.bystander == "small" else 1)


def _cutout(folder: Path, seed: int) -> Pixels:
    files = list_pictures(folder)
    file = files[seed % len(files)]
    with file.open("rb") as stream:
        sprite = decode_picture(stream, file, cv2.IMREAD_UNCHANGED)
    if sprite.shape[2:] != (4,) or sprite.dtype != np.uint8:
        raise InputError(f"{file} is not an eight-bit cut-out with transparency; make them with `fieldbot cutouts`")
    return sprite
