"""Spends more time on one picture: a sharp input finds small things, and a coarse one checks the large.

Straw and clods that fool a detector at one scale seldom do so at the other.
"""

import math

import numpy as np

from fieldbot_core.values import Boxes, Floats, Picture
from fieldbot_perception.detector import Detector, Size, fitted_size
from fieldbot_perception.suppression import ious

_COARSE = 0.7
"""Of the bundle's input size."""
_LEGIBLE_PX = 20
"""In the coarse input. It has less say about a shorter box."""
_FAINT = 0.6
"""Of the lowest score wanted. A box at one scale may be this weak and still count."""
_SAME_IOU = 0.3


def inputs_within(detector: Detector, size: Size, cost: float, longest_px: float) -> tuple[Size, ...]:
    """For such pictures: a sharp and a coarse input with at most `cost` times the usual one's pixels, or the usual."""

    def pixels(side: int) -> int:
        return math.prod(fitted_size(size, (side, side)))

    usual = fitted_size(size, detector.limit)
    coarse = 32 * round(_COARSE * max(usual) / 32)
    sides = range(max(usual), int(min(max(longest_px, max(usual)), max(*size, *usual))) + 1, 32)
    fitting = [
        side for side in sides if detector.is_scalable and pixels(side) + pixels(coarse) <= cost * math.prod(usual)
    ]
    return ((fitting[-1],) * 2, (coarse,) * 2) if fitting else (detector.limit,)


def look(detector: Detector, picture: Picture, inputs: tuple[Size, ...], min_score: float) -> Boxes:
    if len(inputs) == 1:
        return detector.detect(picture, inputs[0], min_score)
    sharp, coarse = (detector.detect(picture, each, _FAINT * min_score) for each in inputs)
    boxes = joined(sharp, coarse, max(inputs[1]) / max(picture.size), _FAINT * min_score / 1.5)
    return boxes.where(boxes.scores >= min_score)


def joined(sharp: Boxes, coarse: Boxes, coarse_scale: float, absent: float) -> Boxes:
    """Each box with the mean of its scores at both scales, best first. Where it has none, `absent` stands in."""
    same = ious(sharp.corners, coarse.corners) > _SAME_IOU
    alone = coarse.where(np.asarray(~same.any(axis=0)))
    corners = np.vstack([sharp.corners, alone.corners])
    first = np.append(sharp.scores, np.full(len(alone), absent))
    second = np.append((same * coarse.scores).max(axis=1, initial=absent), alone.scores)
    say: Floats = np.minimum((corners[:, 2:] - corners[:, :2]).max(axis=1) * coarse_scale / _LEGIBLE_PX, 1) ** 3
    scores = (first + say * second) / (1 + say)
    boxes = Boxes(sharp.stamp_s, corners, scores, np.append(sharp.class_ids, alone.class_ids))
    return boxes.where(np.argsort(-scores, kind="stable"))
