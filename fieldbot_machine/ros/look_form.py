"""A film detector's look as JSON."""

from typing import Any

import numpy as np

from fieldbot_core.errors import InputError
from fieldbot_core.values import Boxes
from fieldbot_nav.pickup.looks import Look


def look_tree(look: Look) -> dict[str, Any]:
    tree = {"stamp_s": look.stamp_s, "frame": look.frame}
    if (boxes := look.boxes) is None:
        return tree
    return tree | {"min_score": look.min_score, "boxes": np.column_stack([boxes.corners, boxes.scores])}


def look(tree: Any) -> Look:
    stamp_s, frame = float(tree["stamp_s"]), tree["frame"]
    if "boxes" not in tree:
        return Look(stamp_s, frame)
    rows = np.array(tree["boxes"], float).reshape(-1, 5)
    if not np.isfinite(rows).all():
        raise InputError("a box holds a value that is not a finite number")
    boxes = Boxes(stamp_s, rows[:, :4], rows[:, 4], np.zeros(len(rows), int), frame)
    return Look(stamp_s, frame, boxes, tree["min_score"])
