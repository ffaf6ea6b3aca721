"""Augmentation of a picture with its road mask. Every kind returns them at the network's size."""

from collections.abc import Callable
from functools import partial

import cv2
import numpy as np

from fieldbot_core.pictures import resize
from fieldbot_core.values import Pixels
from fieldbot_learn.datasets import UNKNOWN
from fieldbot_learn.training.lighting import jitter_hsv, vary_camera, vary_light


def shrink(pixels: Pixels, mask: Pixels, size: tuple[int, int]) -> tuple[Pixels, Pixels]:
    return resize(np.ascontiguousarray(pixels), size), cv2.resize(
        np.ascontiguousarray(mask), size, interpolation=cv2.INTER_NEAREST_EXACT
    )


def paper(rng: np.random.Generator, pixels: Pixels, mask: Pixels, size: tuple[int, int]) -> tuple[Pixels, Pixels]:
    if rng.uniform() < 0.5:
        pixels, mask = np.rot90(pixels), np.rot90(mask)
    if rng.uniform() < 0.5:
        axis = int(rng.integers(2))
        pixels, mask = np.flip(pixels, axis), np.flip(mask, axis)
    pixels, mask = shrink(pixels, mask, size)
    return jitter_hsv(rng, pixels, 20, 0.3, 0.2) if rng.uniform() < 0.5 else pixels, mask


def field(
    rng: np.random.Generator, pixels: Pixels, mask: Pixels, size: tuple[int, int], strength: float = 1.0
) -> tuple[Pixels, Pixels]:
    """Moves the camera over the ground, so that a row's place in the picture tells nothing."""
    width, height = size
    corners = np.array([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]])
    zoom = np.exp(strength * (rng.uniform(-0.45, 0.15) + rng.normal(0, 0.08, 2)))
    window = corners * zoom
    window[:2, 0] *= np.exp(strength * rng.uniform(-0.5, 0.2))  # tilt
    window[:2, 0] += strength * rng.uniform(-0.15, 0.15)  # yaw
    window[2:, 0] += rng.uniform(-0.3, 0.3)  # sideways shift
    window[:, 1] += window[:, 0] * rng.normal(0, 0.05 * strength)  # roll
    window += rng.uniform(-0.5, 0.5, 2) * np.abs(1 - zoom)
    window[:, 0] *= rng.choice([-1, 1])
    source = ((window + 0.5) * mask.shape[::-1] - 0.5).astype(np.float32)

    def warp(image: Pixels, scale: int, flags: int, border: int, value: float) -> Pixels:
        target = ((corners + 0.5) * size * scale - 0.5).astype(np.float32)
        matrix = cv2.getPerspectiveTransform(source, target)
        return cv2.warpPerspective(image, matrix, (width * scale, height * scale), None, flags, border, (value,) * 3)

    border = cv2.BORDER_REFLECT if rng.uniform() < 0.8 else cv2.BORDER_CONSTANT
    large, mask = (
        warp(pixels, 2, cv2.INTER_LINEAR, border, 0),
        warp(mask, 1, cv2.INTER_NEAREST, cv2.BORDER_CONSTANT, UNKNOWN),
    )
    if strength < 1 and rng.uniform() > strength:
        return resize(large, size), mask
    return vary_light(rng, resize(vary_camera(rng, large, 7), size)), mask


AUGMENTATIONS: dict[str, Callable[..., tuple[Pixels, Pixels]]] = {
    "paper": paper,
    "field": field,
    "mild": partial(field, strength=0.35),
}
