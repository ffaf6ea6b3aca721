"""One training square from pieces of several pictures, each at its own scale: many small objects, and new contexts."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from fieldbot_core.values import Floats, Pixels
from fieldbot_learn.datasets import IGNORED, BoxSample
from fieldbot_learn.training.box_augmentation import cut_boxes
from fieldbot_learn.training.lighting import vary_camera, vary_light

_NARROWEST_PX = 32
Draw = Callable[[np.random.Generator], tuple[BoxSample, Pixels]]


def mosaic(rng: np.random.Generator, draw: Draw, side: int, input_px: int) -> tuple[Pixels, Floats, Floats, set[int]]:
    """Pixels, corners, class ids, and the classes that some piece leaves unlabelled."""
    canvas = np.full((side, side, 3), rng.integers(60, 180), np.uint8)
    x, y = rng.integers(side // 4, side * 3 // 4, 2).tolist()
    free = [(0, 0, x, y), (x, 0, side, y), (0, y, x, side), (x, y, side, side)]
    if rng.uniform() < 0.4:
        free = [(0, 0, x, side), (x, 0, side, side)]
    corners, class_ids, unlabelled = [], [], set()
    while free:
        left, top, right, bottom = free.pop()
        sample, pixels = draw(rng)
        scale = min(input_px / max(pixels.shape), 1.1) * math.exp(rng.uniform(-0.95, 0.45))
        piece, own_corners, own_ids = _piece(rng, sample, pixels, scale, (right - left, bottom - top))
        x, y = left + piece.shape[1], top + piece.shape[0]
        canvas[top:y, left:x] = piece
        corners.append(own_corners + np.array([left, top, left, top]))
        class_ids.append(own_ids)
        unlabelled |= set(sample.unlabelled)
        rests = (x, top, right, y), (left, y, right, bottom)
        free += [rest for rest in rests if min(rest[2] - rest[0], rest[3] - rest[1]) >= _NARROWEST_PX]
    return vary_light(rng, vary_camera(rng, canvas, 5)), np.vstack(corners), np.concatenate(class_ids), unlabelled


def _piece(
    rng: np.random.Generator, sample: BoxSample, pixels: Pixels, scale: float, most: tuple[int, int]
) -> tuple[Pixels, Floats, Floats]:
    """As much of the scaled picture as fits in `most`, most often around an object."""
    whole = np.array(pixels.shape[1::-1])
    size = np.clip((whole * scale).astype(int), 1, most)
    window = np.clip((size / scale).astype(int), 1, whole)
    centre = rng.uniform(0, 1, 2) * whole
    if len(wanted := np.flatnonzero(sample.class_ids != IGNORED)) and rng.uniform() < 0.8:
        target = sample.corners[wanted[rng.integers(len(wanted))]]
        centre = (target[:2] + target[2:]) / 2 + rng.uniform(-0.3, 0.3, 2) * window
    start = np.clip((centre - window / 2).astype(int), 0, whole - window)
    part = pixels[start[1] : start[1] + window[1], start[0] : start[0] + window[0]]
    piece = cv2.resize(part, size.tolist(), interpolation=cv2.INTER_AREA if scale < 0.5 else cv2.INTER_LINEAR)
    corners = ((sample.corners.reshape(-1, 2) - start) * size / window).reshape(-1, 4)
    if rng.uniform() < 0.5:
        piece, corners[:, ::2] = cv2.flip(piece, 1), size[0] - corners[:, 2::-2]
    return piece, *cut_boxes(corners, sample.class_ids, size)
