"""The film that truly lies in the field, with lint and stones among it."""

import math
from copy import copy
from functools import lru_cache

import numpy as np

from fieldbot_core.camera import Camera
from fieldbot_core.poses import Pose
from fieldbot_core.sim_settings import SimSettings
from fieldbot_core.values import Floats, Pixels
from fieldbot_nav.pickup.tool import Tool
from fieldbot_sim import scraps
from fieldbot_sim.materials import Materials, look_alike

_BESIDE_TOOL_M = 0.07
_SPRITE_PX_M = 720
"""As sharp as photos of soil are laid out, so that sharpness is no cue."""
_DRAWN_WITHIN_M = 7.0


def band_of(tool: Tool) -> tuple[float, float]:
    """The right and left edge of the film's band, which is a little wider than the tool."""
    return tool.right_m - _BESIDE_TOOL_M, tool.left_m + _BESIDE_TOOL_M


def scatter(
    rng: np.random.Generator, start_m: float, end_m: float, per_m2: float, band_m: tuple[float, float] = (-0.55, 0.55)
) -> Floats:
    """Points at random on a band along x, in order."""
    count = round(max(end_m - start_m, 0) * (band_m[1] - band_m[0]) * per_m2)
    return np.column_stack([np.sort(rng.uniform(start_m, max(start_m, end_m), count)), rng.uniform(*band_m, count)])


class Litter:
    def __init__(self, film: Floats, others: Floats, sim: SimSettings, materials: Materials, soil: Pixels) -> None:
        """A scrap's true position is the middle of its extent along the field's axes."""
        self.film = film
        self.present = np.ones(len(film) + len(others), bool)
        self._points = np.vstack([film, others])
        self._sim, self._materials, self._soil = sim, materials, soil
        self._sprite = lru_cache(maxsize=512)(self._make_sprite)

    def as_it_lies(self) -> "Litter":
        """A copy that later picks leave alone."""
        litter = copy(self)
        litter.present = self.present.copy()
        return litter

    def draw(self, picture: Pixels, camera: Camera, pose: Pose) -> None:
        near = np.flatnonzero(self.present & (np.abs(self._points - (pose.x_m, pose.y_m)) < _DRAWN_WITHIN_M).all(1))
        centres = camera.to_pixels(pose.to_base(self._points[near]))
        for index in near[np.abs(centres / camera.lens.size - 0.5).max(axis=1, initial=0) < 0.8].tolist():
            sprite, corners = self._sprite(index)
            pixels = camera.to_pixels(pose.to_base(self._points[index] + corners))
            if np.isfinite(pixels).all():
                scraps.paste_between(picture, sprite, pixels, 0.25)

    def _make_sprite(self, index: int) -> tuple[Pixels, Floats]:
        """The sprite, and its corners in metres from the true position."""
        rng, real = np.random.default_rng([self._sim.seed, 1, index]), self._materials.film
        if index < len(self.film):
            sprite = real[index % len(real)] if real else scraps.torn_film(rng)
            shortest_m, longest_m = sorted((self._sim.film_shortest_m, self._sim.film_longest_m))
            length_m = rng.uniform(shortest_m, longest_m)
        else:
            sprite, length_m = look_alike(rng, self._materials, self._soil), rng.uniform(0.03, 0.09)
        sprite = scraps.turned(sprite, _SPRITE_PX_M * length_m, rng.uniform(0, math.tau))
        middle = scraps.extent(sprite).reshape(2, 2).mean(axis=0)
        corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * len(sprite) - middle
        return sprite, corners / _SPRITE_PX_M
