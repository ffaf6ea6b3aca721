"""Tells how an exported detector lays out its boxes, from the shape and the values of its output."""

from enum import Enum, auto
from pathlib import Path

import numpy as np

from fieldbot_core.errors import InputError
from fieldbot_core.values import Floats


class Layout(Enum):
    YOLO_V8 = auto()
    """(4 + classes, K): centre and size in pixels, and a score for each class."""
    YOLO_V5 = auto()
    """(K, 5 + classes): centre and size in pixels, objectness, and a score for each class."""
    SUPPRESSED = auto()
    """(K, 6): corners in pixels, score and class."""
    RT_DETR = auto()
    """(K, 4 + classes): centre and size as shares of the picture, and a score for each class."""
    RT_DETR_BEST = auto()
    """(K, 6): centre and size as shares of the picture, score and class."""


def layout_of(output: Floats, classes: int, size: tuple[int, int], notes: dict[str, str], file: Path) -> Layout:
    """Several layouts share a shape, so exactly one must also fit the values."""
    fitting = _fitting(output, classes, size, notes) if output.ndim == 2 and np.isfinite(output).all() else []
    if len(fitting) != 1:
        raise InputError(
            f"{file} gives an output of shape {output.shape}, whose values fit {'several' if fitting else 'none'} of "
            f"the layouts of YOLO and Ultralytics' RT-DETR with {classes} classes; check the classes, "
            "or export it with Ultralytics' default settings"
        )
    return fitting[0]


def _fitting(output: Floats, classes: int, size: tuple[int, int], notes: dict[str, str]) -> list[Layout]:
    count, columns = output.shape
    has_best = columns == 6 and _are_shares(output[:, 4]) and bool(np.isin(output[:, 5], range(classes)).all())
    has_scores = columns > 4 and _are_shares(output[:, 4:])
    # Other DETRs have the same shape but other inputs; only Ultralytics' state their classes and task.
    is_rt_detr = {"names", "task"} <= set(notes) and _are_shares(output[:, :4]) and bool(output[:, :4].any())
    # Suppression may leave nothing of a test picture.
    is_empty = not output.any() and ("True" in notes.get("end2end", "") or "'nms': True" in notes.get("args", ""))
    # YOLOX has v5's columns but one row a cell, and takes other pixel values.
    cells = sum((size[0] // stride) * (size[1] // stride) for stride in (8, 16, 32))
    is_yolox = count == cells and columns > 4 and bool((output[:, 4] != 1).any())
    fits = {
        Layout.YOLO_V8: count == 4 + classes and _are_centres(output[:4].T) and _are_shares(output[4:]),
        Layout.YOLO_V5: columns == 5 + classes
        and has_scores
        and _are_centres(output[:, :4])
        and not (has_best or is_yolox),
        Layout.SUPPRESSED: has_best and (is_empty or _are_corners(output[:, :4])),
        Layout.RT_DETR: is_rt_detr and columns == 4 + classes and has_scores and not has_best,
        Layout.RT_DETR_BEST: is_rt_detr and has_best,
    }
    return [layout for layout, fit in fits.items() if fit]


def _are_shares(values: Floats) -> bool:
    return bool(((values >= 0) & (values <= 1.001)).all())


def _are_pixels(boxes: Floats) -> bool:
    return bool(boxes.size and boxes.max() > 4)


def _are_corners(boxes: Floats) -> bool:
    """A network's weakest boxes may be inside out."""
    return _are_pixels(boxes) and bool((boxes[:, 2:] >= boxes[:, :2]).all(axis=1).mean() > 0.9)


def _are_centres(boxes: Floats) -> bool:
    """Of many boxes all over the picture, most are smaller than their distance from its corner."""
    has_sizes = bool((boxes[:, 2:] >= 0).mean() > 0.9)
    return _are_pixels(boxes) and has_sizes and not (len(boxes) > 50 and _are_corners(boxes))
