"""The mount, from one picture of the board on the ground."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from scipy.optimize import least_squares

from fieldbot_core.camera import mount_from_matrix
from fieldbot_core.errors import InputError
from fieldbot_core.lens import Lens
from fieldbot_core.settings import Mount
from fieldbot_core.values import Floats, Picture
from fieldbot_tools.calibration.board import View, find_board
from fieldbot_tools.calibration.fitting import board_pose, deviations, rms_px
from fieldbot_tools.calibration.guessed_lens import widened

_MAX_HEIGHT_ERROR_M, _MAX_ANGLE_ERROR_DEG, _MAX_RMS_PX = 0.01, 0.3, 1.5


def mount_from_board(
    picture: Picture, lens: Lens, square_m: float, middle: tuple[float, float], other_lenses: Sequence[Lens] = ()
) -> tuple[Mount, dict[str, Any]]:
    """The board's middle lies at that point of `base_link`, and its top edge points forward.

    For a lens that is a guess, the errors cover those of `other_lenses` that fit the corners too.
    """
    if (view := find_board(picture.pixels)) is None:
        raise InputError("the picture does not show the board of `fieldbot calibrate board`, or shows it too small")
    ground = np.array([*middle, 0]) - view.points[:, [1, 0, 2]] * square_m
    fit, found = _fit(View(ground, view.pixels), lens)
    errors = deviations(fit)
    height_m, angle_deg = float(errors[2]), float(np.degrees(errors[3:].max()))
    if rms_px(fit) > _MAX_RMS_PX:
        raise InputError(
            f"the corners miss by {rms_px(fit):.1f} px; is the board flat, and the calibration this camera's?"
        )
    if height_m > _MAX_HEIGHT_ERROR_M or angle_deg > _MAX_ANGLE_ERROR_DEG:
        raise InputError(
            f"the board fixes the mount only to {height_m * 100:.1f} cm and {angle_deg:.1f}°; "
            "bring it nearer, or print it larger"
        )
    figures = {"corners": len(ground), "rms_px": rms_px(fit), "height_error_m": height_m, "angle_error_deg": angle_deg}
    others = [_fit(View(ground, view.pixels), other) for other in other_lenses]
    possible = [mount_from_matrix(matrix) for other, matrix in others if rms_px(other) <= _MAX_RMS_PX]
    mount = mount_from_matrix(found)
    return mount, widened(figures, mount, possible)


def _fit(view: View, lens: Lens) -> tuple[Any, Floats]:
    """The fit of corners on the ground, and `base_from_optical`."""
    pose = board_pose(view, lens)
    turn = cv2.Rodrigues(pose[:3])[0].T

    def placed(values: Floats) -> Floats:
        matrix = np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = cv2.Rodrigues(values[3:])[0] @ turn, values[:3]
        return matrix

    def misfit(values: Floats) -> Any:
        pixels = lens.project((view.points - values[:3]) @ placed(values)[:3, :3])
        return np.nan_to_num(pixels - view.pixels, nan=50).ravel()

    fit = least_squares(misfit, np.append(-turn @ pose[3:], np.zeros(3)))
    return fit, placed(fit.x)
