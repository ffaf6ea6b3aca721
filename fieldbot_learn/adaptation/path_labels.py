"""Road masks from the driven path: the rows run beside it, one spacing apart."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from fieldbot_core.camera import Camera
from fieldbot_core.field_settings import LaneSettings
from fieldbot_core.values import Floats, Pixels
from fieldbot_learn.adaptation.driven_path import Course
from fieldbot_learn.datasets import ROAD, UNKNOWN
from fieldbot_learn.generated.road_pictures import ROAD_SHARE

SIDE_SPACINGS = 4.5
"""Further out, the field may have ended, or another pass of the planter may have shifted the rows."""
_DOUBT_M, _DOUBT_PER_M = 0.01, 0.004
"""A road's edge is unknown within that, and that much more for each metre from the camera."""


@dataclass(frozen=True, eq=False)
class View:
    pixels: Pixels
    """The whole picture, scaled down."""
    camera: Camera
    course: Course


def path_mask(view: View, lane: LaneSettings) -> Pixels:
    """What the path does not vouch for is unknown. Above the horizon there is no road."""
    ground, across = ground_places(view, lane)
    x_m = ground[..., 0]
    outside_m = (np.abs(across - np.round(across)) - ROAD_SHARE / 2) * lane.row_spacing_m
    doubt_m = _DOUBT_M + _DOUBT_PER_M * np.linalg.norm(ground - view.camera.position[:2], axis=-1)
    known = (x_m < view.course.reach_m) & (np.abs(across) < SIDE_SPACINGS) & (np.abs(outside_m) > doubt_m)
    return np.select([np.isnan(x_m), ~known, outside_m < 0], [0, UNKNOWN, ROAD], 0).astype(np.uint8)


def ground_places(view: View, lane: LaneSettings) -> tuple[Floats, Floats]:
    """For each pixel: the ground in `base_link`, and its sideways place in spacings, whole in a road's middle."""
    ground = _ground_under(view.camera, view.pixels.shape[1::-1])
    beside_m = ground[..., 1] - view.course.y_at(np.minimum(ground[..., 0], view.course.reach_m))
    return ground, beside_m / lane.row_spacing_m + 0.5 * (lane.follow == "row")


@lru_cache(maxsize=1)
def _ground_under(camera: Camera, size: tuple[int, int]) -> Floats:
    shares = np.stack(np.meshgrid(*((np.arange(side) + 0.5) / side for side in size)), axis=-1)
    return camera.to_ground(shares * camera.lens.size - 0.5)
