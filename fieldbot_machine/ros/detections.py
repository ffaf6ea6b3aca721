"""Boxes as vision_msgs, which only a ROS installation has."""

from collections.abc import Sequence
from typing import Any

from fieldbot_core.values import Boxes
from fieldbot_machine.ros.outgoing import Fields


def detections(header: Any, boxes: Boxes, classes: Sequence[str]) -> Fields:
    found = [
        {
            "header": header,
            "bbox": {
                "center": {"position": {"x": (x1 + x2) / 2, "y": (y1 + y2) / 2}},
                "size_x": x2 - x1,
                "size_y": y2 - y1,
            },
            "results": [{"hypothesis": {"class_id": classes[class_id], "score": float(score)}}],
        }
        for (x1, y1, x2, y2), score, class_id in zip(boxes.corners.tolist(), boxes.scores, boxes.class_ids, strict=True)
    ]
    return {"header": header, "detections": found}
