"""Boxes, laid on the ground in `odom`."""

import math
from dataclasses import dataclass
from functools import lru_cache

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


def may_show(camera: Camera, outlines: Floats) -> Flags:
    """A quick test of outlines (N, points, 2) in `base_link`. Those that fail it are surely not in full view."""
    middle, reach = _ground_in_view(camera)
    beyond = np.abs(outlines[:, 0] - middle) > reach
    return np.asarray(~(beyond[:, 0] | beyond[:, 1]))


@lru_cache(maxsize=32)
def _ground_in_view(camera: Camera) -> tuple[Floats, Floats]:
    """The middle and the half sides of a rectangle around it. They are NaN, which excludes nothing, under a horizon."""
    shares = np.stack(np.meshgrid(*[np.linspace(0, 1, 17)] * 2), axis=-1).reshape(-1, 2)
    ground = camera.to_ground(shares * camera.lens.size)
    return (ground.max(axis=0) + ground.min(axis=0)) / 2, np.ptp(ground, axis=0) / 2
