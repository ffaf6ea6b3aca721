"""Boxes, laid on the ground in `odom`."""

import math
from dataclasses import dataclass

import numpy as np

from fieldbot_core.camera import Camera
from fieldbot_core.poses import Pose
from fieldbot_core.values import Boxes, Flags, Floats, box_outline

EDGE = 0.012
"""A box within this share of the picture's longer side from an edge is taken to be cut by it."""
MAX_RANGE_M = 6.0
"""Further from the camera, a pixel covers too much ground to pick by."""


@dataclass(frozen=True)
class Sighting:
    centre: Floats
    footprint: Floats
    """The box's four corners."""
    score: float
    cut: bool
    stamp_s: float

    @property
    def length_m(self) -> float:
        return max(math.dist(self.footprint[1], self.footprint[side]) for side in (0, 2))


def locate(boxes: Boxes, camera: Camera, pose: Pose) -> list[Sighting]:
    """`pose` is the one at the picture's capture time."""
    corners = box_outline(boxes.corners)
    # Boxes count from the corner of the first pixel, a calibration from its centre.
    ground = camera.to_ground(np.concatenate([corners.mean(axis=1, keepdims=True), corners], axis=1) - 0.5)
    near = (np.linalg.norm(ground - camera.position[:2], axis=-1) < MAX_RANGE_M).all(axis=1)
    cut = ~clear_of_edges(corners, camera)
    return [
        Sighting(points[0], points[1:], float(score), bool(is_cut), boxes.stamp_s)
        for points, score, is_cut in zip(pose.to_odom(ground[near]), boxes.scores[near], cut[near], strict=True)
    ]


def clear_of_edges(outlines: Floats, camera: Camera) -> Flags:
    """For outlines (N, points, 2) in pixels."""
    margin = EDGE * max(camera.lens.size)
    return np.asarray(((outlines > margin) & (outlines < np.subtract(camera.lens.size, margin))).all(axis=(1, 2)))
