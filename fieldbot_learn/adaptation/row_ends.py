"""Row ends made from a field's own pictures. A model that sees only rows there would draw them on the headland too."""

import cv2
import numpy as np

from fieldbot_core.field_settings import LaneSettings
from fieldbot_core.values import Pixels
from fieldbot_learn.adaptation.path_labels import SIDE_SPACINGS, View, ground_places, path_mask
from fieldbot_learn.datasets import UNKNOWN

_DOUBT_M = 0.3


def with_row_end(rng: np.random.Generator, view: View, lane: LaneSettings) -> tuple[Pixels, Pixels]:
    """A picture and its mask. Past the end, each row's strip shows the ground of a road.

    Before the end it shows another row, so that the seams are no cue.
    """
    ground, across = ground_places(view, lane)
    x_m, camera = ground[..., 0], view.camera
    near_m = np.nanmin(x_m[:, x_m.shape[1] // 2])
    end_m = near_m + rng.uniform(-0.4, 0.8) * min(view.course.reach_m - near_m, lane.range_m)
    on_row = np.abs(across - np.round(across)) > 0.22
    strips = np.nan_to_num(np.floor(across)).astype(int)
    shifts = np.where(x_m > end_m, 0.5, 1.0) + rng.integers(0, 2, 64)[strips % 64]
    inward = np.sign(strips + 0.5)
    source = camera.to_pixels(ground - np.dstack([0 * x_m, shifts * inward * lane.row_spacing_m]))
    places = np.nan_to_num((source + 0.5) / camera.lens.size * view.pixels.shape[1::-1] - 0.5).astype(np.float32)
    moved = cv2.remap(view.pixels, places[..., 0], places[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    cover = cv2.blur(on_row.astype(np.float32), (3, 1))
    mask = path_mask(view, lane)
    mask[x_m > end_m - _DOUBT_M] = UNKNOWN
    mask[(x_m > end_m + _DOUBT_M) & (x_m < view.course.reach_m) & (np.abs(across) < SIDE_SPACINGS)] = 0
    return cv2.blendLinear(view.pixels, moved, 1 - cover, cover), mask
