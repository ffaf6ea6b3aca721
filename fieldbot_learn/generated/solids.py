"""Things of no particular kind. A detector that has seen only animals and furniture passes a plain tank or post."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from fieldbot_core.values import Floats, Pixels
from fieldbot_learn.datasets import BoxSample
from fieldbot_sim.scraps import sprite_of

_HEIGHT = 160


def solid(rng: np.random.Generator, photos: Sequence[BoxSample]) -> Pixels:
    """A BGRA sprite: a body, slender or broad, and up to three smaller parts, with surfaces from one photo."""
    photo = photos[int(rng.integers(len(photos)))].read()
    size = np.array([round(_HEIGHT * math.exp(rng.uniform(-2.6, 0.8))), _HEIGHT])
    bgr, alpha = np.zeros((*size[::-1], 3)), np.zeros(size[::-1])
    for index in range(rng.choice([1, 1, 2, 3, 4])):
        extent = rng.uniform(0.15, 0.7, 2) if index else rng.uniform(0.7, 1, 2)
        start = (1 - extent) * (rng.uniform(0, 1, 2) if index else (0.5, 1))
        corners = (start + extent * _outline(rng)) * size
        part = cv2.fillPoly(np.zeros(size[::-1], np.uint8), [corners.astype(np.int32)], (1,)) > 0
        bgr[part], alpha[part] = _surface(rng, photo, size)[part], 1
    return sprite_of(bgr, alpha)


def _outline(rng: np.random.Generator) -> Floats:
    """In a unit square: anything from round to square, and sometimes narrower at the top."""
    turns = np.linspace(0, math.tau, 48, endpoint=False)
    circle = np.column_stack([np.cos(turns), np.sin(turns)])
    points = np.sign(circle) * np.abs(circle) ** min(1.0, 1.3 * rng.uniform() ** 3)
    points[:, 0] *= np.interp(points[:, 1], (-1, 1), (min(1.0, rng.uniform(0.1, 3)), 1))
    return np.asarray((points + 1) / 2)


def _surface(rng: np.random.Generator, photo: Pixels, size: Floats) -> Floats:
    """A small piece of the photo is plain, and a large one busy."""
    side = max(2, int(min(photo.shape[:2]) * math.exp(rng.uniform(-3.5, -0.5))))
    top, left = (rng.integers(0, extent - side + 1) for extent in photo.shape[:2])
    piece = cv2.resize(photo[top : top + side, left : left + side], size.tolist())
    light = 1 - rng.uniform(0, 0.6) * (np.linspace(0, 1, size[0]) - rng.uniform()) ** 2
    return np.asarray(piece * light[:, None] * rng.lognormal(-0.15, 0.2) * rng.lognormal(0, 0.35 * rng.uniform(), 3))
