"""Drawn things that stand in a field, as BGRA sprites."""

import cv2
import numpy as np

from fieldbot_core.values import Pixels
from fieldbot_sim.looks import colour
from fieldbot_sim.scraps import sprite_of
from fieldbot_sim.soil import noise

_SIDE, _PX_PER_M = 256, 128
_SIZES_M = {"drum": (0.6, 0.9), "bale": (1.3, 1.3), "pole": (0.15, 1.9)}


def obstacle(rng: np.random.Generator) -> tuple[Pixels, float]:
    """A drum, a round bale or a pole, and its height."""
    kind = str(rng.choice(list(_SIZES_M)))
    width_m, height_m = _SIZES_M[kind]
    x, y = (np.mgrid[:_SIDE, :_SIDE][::-1] - _SIDE / 2) / _PX_PER_M / np.reshape((width_m, height_m), (2, 1, 1)) * 2
    if kind == "bale":
        radius = np.hypot(x, y)
        shape, shade = radius < 1, 1 + 0.1 * np.sin(40 * radius) - 0.15 * y
        bgr = colour(rng.uniform(35, 50), rng.uniform(0.3, 0.6), rng.uniform(0.6, 0.85))
    else:
        shape = (np.abs(x) < 1) & (np.abs(y) < 1)
        shade = (1 - 0.4 * (x - 0.3) ** 2) * (1 - 0.3 * (kind == "drum") * (np.abs(np.abs(y) - 0.35) < 0.04))
        bgr = colour(rng.uniform(0, 360), rng.uniform(0, 0.9 if kind == "drum" else 0.3), rng.uniform(0.3, 0.8))
    shade = shade + 0.08 * noise(rng, _SIDE, 60)
    return sprite_of(shade[..., None] * bgr, cv2.blur(shape.astype(np.float32), (2, 2))), height_m
