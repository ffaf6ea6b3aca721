"""The film that truly lies in the field, with lint and stones among it."""

import math
from functools import lru_cache

import numpy as np

from fieldbot_core.camera import Camera
from fieldbot_core.poses import Pose
from fieldbot_core.values import Floats, Pixels
from fieldbot_sim import scraps
from fieldbot_sim.materials import Materials, look_alike

HALF_WIDTH_M = 0.55
LENGTHS_M = (0.06, 0.22)
_SPRITE_PX = 96
_DRAWN_WITHIN_M = 7.0


def scatter(rng: np.random.Generator, start_m: float, end_m: float, per_m2: float) -> Floats:
    """Points at random on a strip along x, in order."""
    count = round(max(end_m - start_m, 0) * 2 * HALF_WIDTH_M * per_m2)
    return np.column_stack(
        [np.sort(rng.uniform(start_m, max(start_m, end_m), count)), rng.uniform(-HALF_WIDTH_M, HALF_WIDTH_M, count)]
    )


class Litter:
    def __init__(self, film: Floats, others: Floats, seed: int, materials: Materials, soil: Pixels) -> None:
        """A scrap's true position is the middle of its extent along the field's axes."""
        self.film = film
        self.present = np.ones(len(film) + len(others), bool)
        self._points = np.vstack([film, others])
        self._seed, self._materials, self._soil = seed, materials, soil
        self._sprite = lru_cache(maxsize=512)(self._make_sprite)

    def draw(self, picture: Pixels, camera: Camera, pose: Pose) -> None:
        near = np.flatnonzero(self.present & (np.abs(self._points[:, 0] - pose.x_m) < _DRAWN_WITHIN_M))
        centres = camera.to_pixels(pose.to_base(self._points[near]))
        for index in near[np.abs(centres / camera.lens.size - 0.5).max(axis=1, initial=0) < 0.8].tolist():
            sprite, corners = self._sprite(index)
            pixels = camera.to_pixels(pose.to_base(self._points[index] + corners))
            if np.isfinite(pixels).all():
                scraps.paste_between(picture, sprite, pixels, 0.25)

    def _make_sprite(self, index: int) -> tuple[Pixels, Floats]:
        """The sprite, and its corners in metres from the true position."""
        rng, real = np.random.default_rng([self._seed, 1, index]), self._materials.film
        if index < len(self.film):
            sprite, length_m = real[index % len(real)] if real else scraps.torn_film(rng), rng.uniform(*LENGTHS_M)
        else:
            sprite, length_m = look_alike(rng, self._materials, self._soil), rng.uniform(0.03, 0.09)
        sprite = scraps.turned(sprite, _SPRITE_PX * length_m / LENGTHS_M[1], rng.uniform(0, math.tau))
        middle = scraps.extent(sprite).reshape(2, 2).mean(axis=0)
        corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * len(sprite) - middle
        return sprite, corners * LENGTHS_M[1] / _SPRITE_PX
