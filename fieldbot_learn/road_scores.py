"""Scores of a road model on labelled pictures."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from fieldbot_core.errors import InputError
from fieldbot_core.values import Flags, Floats, Picture, Pixels
from fieldbot_learn.datasets import ROAD, UNKNOWN, MaskSample
from fieldbot_perception.segmenter import Segmenter

SHEARS = (-0.3, -0.15, 0.15, 0.3)
"""How far the bottom edge moves sideways, in picture widths. Each picture takes the next in turn."""


def confusion(predicted: Flags, truth: Pixels) -> Floats:
    """Pixel counts by [true class, predicted class], without the unknown ones."""
    is_road = truth == ROAD
    classes = (truth != UNKNOWN) & ~is_road, is_road
    return np.array([[np.count_nonzero(true & said) for said in (~predicted, predicted)] for true in classes])


def mean_iou(counts: Floats) -> float:
    """Over road and not road; a class that is neither present nor predicted is left out."""
    if not counts.any():
        raise InputError("the masks hold no labelled pixel: all are 128 (unknown)")
    union = counts.sum(0) + counts.sum(1) - counts.diagonal()
    return float(np.mean(counts.diagonal()[union > 0] / union[union > 0]))


def sheared(pixels: Pixels, mask: Pixels, shear: float) -> tuple[Pixels, Pixels]:
    """As if the camera had moved sideways. What comes into view is mirrored, and unknown."""
    height, width = mask.shape
    matrix, size = np.array([[1, shear * width / height, 0], [0, 1, 0]]), (width, height)
    return (
        cv2.warpAffine(pixels, matrix, size, borderMode=cv2.BORDER_REFLECT),
        cv2.warpAffine(mask, matrix, size, flags=cv2.INTER_NEAREST, borderValue=(UNKNOWN,)),
    )


def count_pixels(segmenter: Segmenter, numbered: tuple[int, MaskSample]) -> Floats:
    """The `confusion` of a set's picture as it is, and sheared, at the labels' resolution."""
    index, sample = numbered
    labelled = sample.read()
    views = labelled, sheared(*labelled, SHEARS[index % len(SHEARS)])
    return np.array([confusion(segmenter.road_pixels(Picture(0, pixels)), mask) for pixels, mask in views])


def road_scores(counts: Sequence[Floats]) -> dict[str, float]:
    """Mean IoU over all pixels."""
    plain, moved = sum(counts, np.zeros((2, 2, 2), int))
    return {"mean_iou": mean_iou(plain), "mean_iou_sheared": mean_iou(moved)}


def score_road(segmenter: Segmenter, samples: Iterable[MaskSample]) -> dict[str, float]:
    return road_scores([count_pixels(segmenter, each) for each in enumerate(samples)])
