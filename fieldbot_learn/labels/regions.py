"""The area that a shape covers, whether it was drawn as polygons or painted as a mask."""

from collections.abc import Iterator

import cv2
import numpy as np

from fieldbot_core.values import Floats, Pixels

Region = tuple[Floats, ...]
"""Rings of (N, 2) pixels. A ring inside another is a hole, and one inside a hole is an island."""


def traced(mask: Pixels, origin: tuple[int, int] = (0, 0)) -> Region:
    """Through the centres of the edge's pixels, so that `fill` gives the mask back exactly."""
    rings = cv2.findContours((mask > 0).astype(np.uint8, order="C"), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    return tuple(ring.reshape(-1, 2) + np.add(origin, 0.5) for ring in rings)


def without_seams(polygon: Floats) -> Region:
    """A format with one polygon an object joins its parts and holes by seams, which it walks there and back."""
    return tuple(ring for ring in _loops(polygon) if len(ring) > 2)


def extent(region: Region, margin_px: float = 0.0) -> Floats:
    points = np.concatenate(region)
    return np.array([points.min(axis=0) - margin_px, points.max(axis=0) + margin_px])


def fill(mask: Pixels, region: Region, value: int) -> None:
    if region:
        rings = [np.round((ring.clip(-1e5, 1e5) - 0.5) * 16).astype(np.int32) for ring in region]
        cv2.fillPoly(mask, rings, (value,), shift=4)


def _loops(polygon: Floats) -> Iterator[Floats]:
    walked: dict[tuple[float, ...], None] = {}
    for point in map(tuple, polygon.tolist()):
        if point in walked:
            loop = [walked.popitem()[0]]
            while loop[-1] != point:
                loop.append(walked.popitem()[0])
            yield np.array(loop)
        walked[point] = None
    yield np.array(list(walked))
