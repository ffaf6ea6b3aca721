"""Augmentation of a picture with its boxes."""

import math

import cv2
import numpy as np

from fieldbot_core.values import Floats, Pixels, box_outline
from fieldbot_learn.datasets import IGNORED, BoxSample
from fieldbot_learn.training.lighting import vary_camera, vary_light
from fieldbot_perception.suppression import areas


def random_crop(
    rng: np.random.Generator,
    sample: BoxSample,
    pixels: Pixels,
    scale: float,
    side: int,
    any_way_up: bool,
    mined: Floats,
) -> tuple[Pixels, Floats, Floats]:
    """A square around the working `scale`, most often on a `mined` box or an object: pixels, corners and class ids."""
    outlines = [
        box_outline(corners) if outline is None else outline
        for corners, outline in zip(sample.corners, sample.outlines, strict=True)
    ]
    wanted = np.flatnonzero(sample.class_ids != IGNORED)
    scale *= math.exp(rng.uniform(-0.55, 0.6))
    centre = rng.uniform(0.2, 0.8, 2) * pixels.shape[1::-1]
    if len(mined) or (len(wanted) and rng.uniform() < 0.75):
        target = rng.choice(mined if len(mined) else sample.corners[wanted])
        scale = min(scale, 1.1 * side / max(np.max(target[2:] - target[:2]), 1))
        centre = (target[:2] + target[2:]) / 2 + rng.uniform(-0.35, 0.35, 2) * side / scale
    reach = np.minimum(side / scale, pixels.shape[1::-1]) / 2
    centre = np.clip(centre, reach, pixels.shape[1::-1] - reach)

    angle = int(rng.integers(4)) * math.pi / 2 if any_way_up else 0.0
    if any_way_up and all(sample.outlines[index] is not None for index in wanted) and rng.uniform() < 0.5:
        angle = rng.uniform(0, math.tau)  # Only an outline gives a tight box after a free turn.
    turn = np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
    linear = turn * scale * rng.lognormal(0, 0.08, 2) * (rng.choice([-1, 1]), 1)
    shift = side / 2 - linear @ centre
    source = cv2.blur(pixels, (3, 3)) if scale < 0.45 else pixels
    # OpenCV counts from pixel centres, boxes from pixel corners.
    matrix = np.column_stack([linear, shift + linear.sum(axis=1) / 2 - 0.5])
    crop = cv2.warpAffine(source, matrix, (side, side), borderValue=cv2.mean(pixels[::16, ::16]))

    moved = [outline @ linear.T + shift for outline in outlines]
    whole = np.array([[*points.min(axis=0), *points.max(axis=0)] for points in moved]).reshape(-1, 4)
    return vary_light(rng, vary_camera(rng, crop, 7)), *cut_boxes(whole, sample.class_ids, np.array([side, side]))


def cut_boxes(whole: Floats, class_ids: Floats, size: Floats) -> tuple[Floats, Floats]:
    """The corners and class ids of what shows in a crop. What is tiny, or mostly cut off, is ignored."""
    corners = np.clip(whole, 0, np.tile(size, 2))
    left = areas(corners)
    doubtful = (left < 0.3 * areas(whole)) | (left < 30)
    return corners[left > 0], np.where(doubtful, IGNORED, class_ids)[left > 0]
