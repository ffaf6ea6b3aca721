"""Overlays. Each function draws on the picture that it is given."""

from collections.abc import Sequence

import cv2
import numpy as np

from fieldbot_core.camera import Camera
from fieldbot_core.values import Boxes, Flags, Floats, Lane, Mask, Pixels

_ROAD_BGR, _LANE_BGR, _BOX_BGR = (255, 150, 30), (0, 230, 255), (60, 60, 255)
_ROAD_COVER, _UNSEEN_COVER = 0.45, 0.01


def plain(like: Pixels, bgr: Sequence[float]) -> Pixels:
    """A new picture of that size in one colour."""
    line = cv2.add(np.zeros_like(like[:1]), np.append(bgr, 0.0))
    return line.repeat(len(like), axis=0)


def draw_mask(pixels: Pixels, mask: Mask) -> None:
    cover = cv2.resize(mask.pixels.astype(np.float32) * np.float32(_ROAD_COVER / 255), pixels.shape[1::-1])
    x, y, width, height = cv2.boundingRect((cover > _UNSEEN_COVER).view(np.uint8))
    if width:
        part, cover = (each[y : y + height, x : x + width] for each in (pixels, cover))
        part[:] = cv2.blendLinear(part, plain(part, _ROAD_BGR), 1 - cover, cover)


def draw_road(pixels: Pixels, is_road: Flags) -> None:
    """As `draw_mask`, and several times as fast, where each pixel is road or not."""
    if len(lines := np.flatnonzero(is_road.any(axis=1))):
        part, is_road = (each[lines[0] : lines[-1] + 1] for each in (pixels, is_road))
        tinted = cv2.addWeighted(part, 1 - _ROAD_COVER, plain(part, _ROAD_BGR), _ROAD_COVER, 0)
        cv2.copyTo(tinted, is_road.view(np.uint8), part)


def draw_lane(pixels: Pixels, lane: Lane, camera: Camera) -> None:
    x_m = np.linspace(0, lane.seen_to_m, 60)
    line = camera.to_pixels(np.column_stack([x_m, lane.y_at(x_m)])) * pixels.shape[1] / camera.lens.width
    line = line[np.isfinite(line).all(axis=1)]
    cv2.polylines(pixels, [np.round(line).astype(np.int32)], False, _LANE_BGR, _pen(pixels) + 1, cv2.LINE_AA)


def draw_boxes(pixels: Pixels, boxes: Boxes, classes: Sequence[str], scale: float = 1.0) -> None:
    for corners, score, class_id in zip(boxes.corners, boxes.scores, boxes.class_ids, strict=True):
        x1, y1, x2, y2 = np.round(corners * scale).astype(int).tolist()
        cv2.rectangle(pixels, (x1, y1), (x2, y2), _BOX_BGR, _pen(pixels))
        draw_text(pixels, f"{classes[class_id]} {score:.2f}", x1, y1 - 4)


def draw_polygon(pixels: Pixels, points: Floats) -> None:
    cv2.polylines(pixels, [np.round(points).astype(np.int32)], True, _LANE_BGR, _pen(pixels), cv2.LINE_AA)


def draw_text(pixels: Pixels, text: str, x: int = 6, y: int = 0) -> None:
    """White on black, moved as needed to stay inside the picture."""
    size = 0.25 * _pen(pixels)
    (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, size, 1)
    x, y = max(0, min(x, pixels.shape[1] - width)), max(y, height + 6)
    cv2.rectangle(pixels, (x - 2, y - height - 2), (x + width + 2, y + 4), (0, 0, 0), -1)
    cv2.putText(pixels, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, size, (255, 255, 255), 1, cv2.LINE_AA)


def _pen(pixels: Pixels) -> int:
    return max(2, int(pixels.shape[1]) // 400)
