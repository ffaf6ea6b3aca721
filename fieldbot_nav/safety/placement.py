"""Where on the ground the thing in a box may stand. Nothing is dropped, and what cannot be placed is near."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from fieldbot_core.camera import Camera
from fieldbot_core.jobs import FIXED_CLASSES
from fieldbot_core.settings import Settings
from fieldbot_core.values import Boxes, Floats
from fieldbot_nav.safety.sweep import Footprint

_LABELS = dict(enumerate(FIXED_CLASSES["people"]))
_EDGE = 0.02
"""A box within this share of the picture's height from its top or bottom is cut there."""
_HORIZON_M = 200.0
_LEAST_SHARE = 0.3
"""However high the crop is said to be, it brings a box no nearer than this share of its range. Its size still may."""
_THICKNESS_M = {"person": (0.25, 0.4), "vehicle": (1.0, 1.0), "obstacle": (0.4, 0.4)}
"""What a box's short side spans, for a squat box and for a slender one. A squat person may be a head above the crop."""
_THINNEST_M = (0.17, 0.22)
"""The same for the slightest person: a head, and a child's body."""
_SQUAT, _SLENDER = 1.5, 3.0
"""Height over width."""


@dataclass(frozen=True)
class Obstacle:
    label: str
    score: float
    corners: Floats
    """In `base_link`: its two sides where it is likely to be nearest, at its furthest, and at the very nearest."""


@dataclass(frozen=True)
class Obstacles:
    """What one picture shows."""

    stamp_s: float
    found: tuple[Obstacle, ...]
    view: Floats
    """The outline of the ground in the picture, in `base_link`."""


def place(boxes: Boxes, camera: Camera, name: str, settings: Settings) -> Obstacles:
    """`name` is the camera's, and the boxes carry the time of capture."""
    bonnet_share = settings.bonnet_share(name)
    bottom = camera.lens.height * (1 - bonnet_share - _EDGE)
    body = Footprint.of(settings)
    at_the_machine = np.tile([body.rear_x_m if camera.base_from_optical[0, 2] < -0.5 else body.front_x_m, 0.0], (6, 1))
    found = []
    for box, score, class_id in zip(boxes.corners, boxes.scores.tolist(), boxes.class_ids.tolist(), strict=True):
        if bonnet_share and box[1] >= bottom:
            continue
        label = _LABELS.get(class_id, "obstacle")
        corners = _footing(box, label, camera, settings.zones.crop_height_m)
        placed = box[3] < bottom and np.isfinite(corners).all()
        found.append(Obstacle(label, score, corners if placed else at_the_machine))
    return Obstacles(boxes.stamp_s, tuple(found), ground_in_view(camera, bonnet_share))


def _footing(box: Floats, label: str, camera: Camera, crop_height_m: float) -> Floats:
    """The bottom edge gives the furthest place, since crop may hide the feet. The box's size gives a second opinion.

    Someone whom the crop hides to the chest seems three times as far off, but then also three times as broad.
    """
    x1, y1, x2, y2 = box - 0.5
    middle_x, middle_y = (x1 + x2) / 2, (y1 + y2) / 2
    pixels = np.array([[x1, y2], [x2, y2], [x1, middle_y], [x2, middle_y], [middle_x, y1], [middle_x, y2]])
    rays = camera.lens.rays(pixels) @ camera.base_from_optical[:3, :3].T
    across, upright = np.maximum(np.linalg.norm(rays[[2, 4]] - rays[[3, 5]], axis=1), 1e-6)
    thinnest_m = np.interp(upright / across, (_SQUAT, _SLENDER), _THINNEST_M)
    if box[1] < _EDGE * camera.lens.height:
        # The picture's top hides how tall it is. Below the horizon that is most of a body, and above it a head.
        lean = abs(float(np.linalg.det(rays[4:, :2])))
        across = max(across - lean, across / 2)
        upright = _SLENDER * across if rays[4, 2] < 0 else max(upright, across)
    thickness_m = np.interp(upright / across, (_SQUAT, _SLENDER), _THICKNESS_M[label])
    range_per_m = np.hypot(*rays[2:4, :2].mean(axis=0)) / min(across, upright)

    height_m, level = camera.position[2], np.maximum(np.hypot(*rays[:2, :2].T), 1e-6)
    by_feet_m = np.minimum(height_m * level / np.maximum(-rays[:2, 2], 1e-6), _HORIZON_M)
    near_m = np.minimum(by_feet_m * max(1 - crop_height_m / height_m, _LEAST_SHARE), thickness_m * range_per_m)
    least_m = np.minimum(near_m, thinnest_m * range_per_m) if label == "person" else near_m
    ranges_m = np.concatenate([near_m, np.minimum(by_feet_m, near_m / _LEAST_SHARE**2), least_m])
    return np.asarray(camera.position[:2] + np.tile(rays[:2, :2] / level[:, None], (3, 1)) * ranges_m[:, None])


@lru_cache(maxsize=8)
def ground_in_view(camera: Camera, bonnet_share: float) -> Floats:
    """Its convex outline in `base_link`."""
    bottom = camera.lens.height * (1 - bonnet_share - _EDGE)
    pixels = np.stack(np.meshgrid(np.linspace(0, camera.lens.width - 1, 17), np.linspace(0, bottom, 65)), axis=-1)
    rays = (camera.lens.rays(pixels) @ camera.base_from_optical[:3, :3].T).reshape(-1, 3)
    rays = rays[np.isfinite(rays[:, 0])]
    if not (rays[:, 2] < 0).any():
        return np.tile(camera.position[:2], (3, 1)).astype(np.float32)
    height_m, level = camera.position[2], np.linalg.norm(rays[:, :2], axis=1, keepdims=True)
    ground = camera.position[:2] + rays[:, :2] * height_m / np.maximum(-rays[:, 2:], level * height_m / _HORIZON_M)
    return np.asarray(cv2.convexHull(ground.astype(np.float32)).reshape(-1, 2))
