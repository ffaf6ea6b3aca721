"""What a lens that is only guessed from `hfov_deg` leaves open in a mount."""

import math
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from fieldbot_core.camera import mount_from_matrix, mount_matrix
from fieldbot_core.lens import Lens
from fieldbot_core.settings import Mount

_USUAL_DEG, _LEAST_DOUBT_DEG = (50, 90), 20


def possible_views_deg(hfov_deg: float) -> tuple[float, float]:
    """A data sheet may give the diagonal, or another mode of the sensor."""
    narrowest, widest = min(_USUAL_DEG[0], hfov_deg - _LEAST_DOUBT_DEG), max(_USUAL_DEG[1], hfov_deg + _LEAST_DOUBT_DEG)
    return max(narrowest, hfov_deg / 2), min(widest, (hfov_deg + 180) / 2)


def possible_lenses(size: tuple[int, int], hfov_deg: float) -> list[Lens]:
    return [Lens.from_field_of_view(size, each) for each in np.linspace(*possible_views_deg(hfov_deg), 21)]


def same_rows(mount: Mount, lens: Lens, other: Lens) -> Mount:
    """The mount under which another lens shows straight rows just the same: they tell nothing of the focal length."""
    ahead, left, up = mount_matrix(mount)[:3, :3]
    scale = np.array([lens.fx / other.fx, lens.fy / other.fy, 1])
    # The rows' vanishing point, the horizon and each row's line stay where they are in the picture.
    ahead, left, up = ahead * scale, left / scale, up / scale
    new_ahead, new_up = ahead / np.linalg.norm(ahead), up / np.linalg.norm(up)
    new_left = np.cross(new_up, new_ahead)
    matrix = np.eye(4)
    matrix[:3, :3] = new_ahead, new_left, new_up
    matrix[2, 3] = mount.height_m * (left @ new_left) / np.linalg.norm(up)
    return mount_from_matrix(matrix)


def widened(figures: dict[str, Any], found: Mount, others: Sequence[Mount]) -> dict[str, Any]:
    """Adds to the fit's errors the furthest that another possible lens moves the mount."""
    turn = mount_matrix(found)[:3, :3].T
    angles = [np.linalg.norm(cv2.Rodrigues(turn @ mount_matrix(other)[:3, :3])[0]) for other in others]
    heights = [abs(other.height_m - found.height_m) for other in others]
    return figures | {
        "height_error_m": figures["height_error_m"] + max(heights, default=0.0),
        "angle_error_deg": figures["angle_error_deg"] + math.degrees(max(angles, default=0.0)),
    }
