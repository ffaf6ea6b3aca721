"""Labelled things cut out of their photos, as BGRA sprites."""

import math
from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from fieldbot_core.values import Pixels
from fieldbot_learn.datasets import IGNORED, BoxSample, MaskSample

_MIN_CUTOUT_PX = 28


def film_cutouts(samples: Iterable[BoxSample]) -> list[Pixels]:
    """Real film, cut along its outline."""
    sprites = []
    for sample in samples:
        pixels = sample.read()
        for outline, class_id in zip(sample.outlines, sample.class_ids, strict=True):
            if outline is not None and class_id != IGNORED:
                mask = cv2.fillPoly(np.zeros(pixels.shape[:2], np.uint8), [np.round(outline).astype(np.int32)], (255,))
                sprites += _cut(pixels, mask)
    return sprites


def mask_cutouts(samples: Sequence[MaskSample]) -> list[Pixels]:
    return [sprite for sample in samples for sprite in cut_patches(*sample.read())]


def cut_patches(pixels: Pixels, mask: Pixels) -> list[Pixels]:
    """Every patch of the mask that is large enough."""
    _, labels, extents, _ = cv2.connectedComponentsWithStats(mask)
    large = np.flatnonzero(extents[1:, 2] * extents[1:, 3] >= _MIN_CUTOUT_PX**2) + 1
    return [sprite for label in large for sprite in _cut(pixels, (labels == label).astype(np.uint8) * 255)]


def _cut(pixels: Pixels, mask: Pixels) -> list[Pixels]:
    x, y, width, height = cv2.boundingRect(mask)
    if math.sqrt(width * height) < _MIN_CUTOUT_PX:
        return []
    return [np.dstack([pixels, mask])[y : y + height, x : x + width].copy()]
