"""One box for each object."""

import numpy as np

from fieldbot_core.values import Boxes, Floats
from fieldbot_perception.bundle import Thresholds

MAX_CANDIDATES, MAX_BOXES = 1000, 100


def areas(corners: Floats) -> Floats:
    return np.asarray(np.prod(np.maximum(corners[..., 2:] - corners[..., :2], 0), axis=-1))


def intersections(first: Floats, second: Floats) -> Floats:
    """The shared area of every pair: (len(first), len(second))."""
    low, high = np.maximum(first[:, None, :2], second[:, :2]), np.minimum(first[:, None, 2:], second[:, 2:])
    return areas(np.concatenate([low, high], axis=-1))


def ious(first: Floats, second: Floats) -> Floats:
    shared = intersections(first, second)
    return np.asarray(shared / np.maximum(areas(first)[:, None] + areas(second) - shared, 1e-9))


def suppress(boxes: Boxes, thresholds: Thresholds) -> Boxes:
    """Dual-threshold suppression within each class, best box first.

    Against a better box, one with IoU up to `keep_iou` stays, one over `drop_iou` goes, and one in between has its
    score multiplied by 1 − IoU. Equal thresholds give ordinary suppression.
    """
    scores = boxes.scores.astype(float)
    waiting = np.flatnonzero(scores >= thresholds.score)
    kept: list[int] = []
    while len(waiting) and len(kept) < MAX_BOXES:
        best = waiting[np.argmax(scores[waiting])]
        kept.append(best)
        waiting = waiting[waiting != best]
        overlap = ious(boxes.corners[[best]], boxes.corners[waiting])[0] * (
            boxes.class_ids[waiting] == boxes.class_ids[best]
        )
        scores[waiting] *= np.where(overlap > thresholds.keep_iou, 1 - overlap, 1)
        waiting = waiting[(overlap <= thresholds.drop_iou) & (scores[waiting] >= thresholds.score)]
    return Boxes(boxes.stamp_s, boxes.corners[kept], scores[kept], boxes.class_ids[kept])
