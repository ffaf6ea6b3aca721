"""One box for each object."""

import numpy as np

from fieldbot_core.values import Boxes, Floats
from fieldbot_perception.bundle import Thresholds

MAX_CANDIDATES, MAX_BOXES = 1000, 100


def areas(corners: Floats) -> Floats:
    return _areas(corners[..., :2], corners[..., 2:])


def _areas(low: Floats, high: Floats) -> Floats:
    sides = np.maximum(high - low, 0)
    return np.asarray(sides[..., 0] * sides[..., 1])


def intersections(first: Floats, second: Floats) -> Floats:
    """The shared area of every pair: (len(first), len(second))."""
    return _areas(np.maximum(first[:, None, :2], second[:, :2]), np.minimum(first[:, None, 2:], second[:, 2:]))


def ious(first: Floats, second: Floats) -> Floats:
    shared = intersections(first, second)
    return np.asarray(shared / np.maximum(areas(first)[:, None] + areas(second) - shared, 1e-9))


def suppress(boxes: Boxes, thresholds: Thresholds) -> Boxes:
    """Dual-threshold suppression within each class, best box first.

    Against a better box, one with IoU up to `keep_iou` stays, one over `drop_iou` goes, and one in between has its
    score multiplied by 1 − IoU. Equal thresholds give ordinary suppression.
    """
    corners, class_ids, scores = boxes.corners, boxes.class_ids, boxes.scores.astype(float)
    waiting, sizes = scores >= thresholds.score, areas(corners)
    kept: list[int] = []
    while waiting.any() and len(kept) < MAX_BOXES:
        kept.append(best := int(np.where(waiting, scores, -np.inf).argmax()))
        waiting[best] = False
        shared = intersections(corners[best, None], corners)[0] * (waiting & (class_ids == class_ids[best]))
        overlap = shared / np.maximum(sizes[best] + sizes - shared, 1e-9)
        scores *= 1 - overlap * (overlap > thresholds.keep_iou)
        waiting &= (overlap <= thresholds.drop_iou) & (scores >= thresholds.score)
    return Boxes(boxes.stamp_s, corners[kept], scores[kept], class_ids[kept])
