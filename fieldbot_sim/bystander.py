"""Someone in the machine's way: a drawn figure or a real cut-out, standing upright in the field."""

from pathlib import Path

import cv2
import numpy as np

from fieldbot_core.camera import Camera
from fieldbot_core.errors import InputError
from fieldbot_core.pictures import decode_picture, list_pictures
from fieldbot_core.poses import Pose
from fieldbot_core.settings import Settings
from fieldbot_core.values import Pixels
from fieldbot_sim import scraps
from fieldbot_sim.figures import figure

_HEIGHTS_M = ((1.0, 2.5), (0.9, 1.75))
"""By a sprite's height over its width: a squat one is crouching."""


class Bystander:
    def __init__(self, settings: Settings, line_m: float) -> None:
        sim, self._front_m, self._gap_m = settings.sim, settings.vehicle.body.front_m, np.inf
        rng = np.random.default_rng([sim.seed, 6])
        self._sprite = (
            _cutout(Path(sim.people_photos), sim.seed) if sim.people_photos else figure(rng, sim.seed % 3 == 2)
        )
        self.position = np.array([sim.length_m, line_m + rng.uniform(-0.9, 0.9)])
        rows, columns = self._sprite.shape[:2]
        self._height_m = float(np.interp(rows / columns, *_HEIGHTS_M))
        self._width_m = self._height_m * columns / rows

    def step(self, truth: Pose) -> None:
        self._gap_m = float(self.position[0] - truth.x_m - self._front_m)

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


def _cutout(folder: Path, seed: int) -> Pixels:
    files = list_pictures(folder)
    file = files[seed % len(files)]
    with file.open("rb") as stream:
        sprite = decode_picture(stream, file, cv2.IMREAD_UNCHANGED)
    if sprite.shape[2:] != (4,) or sprite.dtype != np.uint8:
        raise InputError(f"{file} is not an eight-bit cut-out with transparency; make them with `fieldbot cutouts`")
    return sprite
