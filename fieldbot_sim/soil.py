"""A square of generated soil, to be tiled over the ground."""

import math

import cv2
import numpy as np

from fieldbot_core.values import Floats, Pixels
from fieldbot_sim.looks import Look

TILE_PX = 512


class Tiling:
    """A square that covers the ground, mirrored at each edge."""

    def __init__(self, tile: Pixels, side_m: float) -> None:
        # Beyond a picture's edge, OpenCV takes twice as long.
        self._four = cv2.copyMakeBorder(tile, 0, len(tile), 0, len(tile), cv2.BORDER_REFLECT)
        self._period_m, self._px_m = np.float32(2 * side_m), np.float32(len(tile) / side_m)

    def at(self, world: Floats) -> Pixels:
        place = (world - np.floor(world / self._period_m) * self._period_m) * self._px_m
        return cv2.remap(self._four, place, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


def noise(rng: np.random.Generator, size: int, cells: int) -> Floats:
    """Smooth noise with a spread near one and `cells` features along each side."""
    return cv2.resize(rng.standard_normal((cells, cells), np.float32), (size, size), interpolation=cv2.INTER_CUBIC)


def soil_tile(rng: np.random.Generator, look: Look) -> Pixels:
    rough = rng.uniform(0.03, 0.16)
    shade = sum(noise(rng, TILE_PX, cells) * rough * rng.uniform(0.2, 1) for cells in (12, 40, 100, 256))
    tile: Pixels = np.clip(np.exp(shade)[..., None] * look.soil_bgr, 0, 255).astype(np.uint8)
    for x, y in rng.integers(0, TILE_PX, (int(2500 * rng.uniform() ** 2), 2)).tolist():
        radius = 1 + int(rng.exponential(0.9))
        cv2.circle(tile, (x + 1, y + 1), radius, (look.soil_bgr * 0.55).tolist(), -1)
        cv2.circle(tile, (x, y), radius, (look.soil_bgr * rng.uniform(0.9, 1.5)).tolist(), -1)
    straw_bgr = np.array([150, 185, 200]) * rng.uniform(0.6, 1.2)
    for x, y, angle, length, gain in rng.uniform(0, (TILE_PX, TILE_PX, math.pi, 25, 0.6), (look.straw, 5)).tolist():
        tip = (int(x + length * math.cos(angle)), int(y + length * math.sin(angle)))
        cv2.line(tile, (int(x), int(y)), tip, (straw_bgr * (0.6 + gain)).tolist())
    return tile
