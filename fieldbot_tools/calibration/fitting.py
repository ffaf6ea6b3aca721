"""What the calibrations share: a board's pose, and the uncertainty of a fit."""

from typing import Any

import cv2
import numpy as np

from fieldbot_core.errors import InputError
from fieldbot_core.lens import Lens
from fieldbot_core.values import Floats
from fieldbot_tools.calibration.board import View

_FINEST_PX = 0.1
"""No corner is trusted to better than this, however well it fits."""


def board_pose(view: View, lens: Lens) -> Floats:
    """`optical_from_board` as a rotation vector and a translation."""
    rays = lens.rays(view.pixels)
    if not (rays[:, 2] > 0).all():
        raise InputError("the board lies outside the part of the picture that the calibration covers")
    _, turn, shift = cv2.solvePnP(
        view.points, rays[:, :2] / rays[:, 2:], np.eye(3), np.zeros(4), flags=cv2.SOLVEPNP_SQPNP
    )
    return np.concatenate([turn.ravel(), shift.ravel()])


def rms_px(fit: Any) -> float:
    """Of a `least_squares` result whose residuals are pixel coordinates."""
    return float(np.sqrt(2 * np.mean(fit.fun**2)))


def deviations(fit: Any) -> Floats:
    """Each parameter's standard deviation; huge for one that the data do not fix."""
    scale = np.linalg.norm(fit.jac, axis=0) + 1e-12
    _, strengths, axes = np.linalg.svd(fit.jac / scale, full_matrices=False)
    spread = np.linalg.norm(axes / np.maximum(strengths, 1e-12)[:, None], axis=0) / scale
    return np.asarray(spread * max(rms_px(fit), _FINEST_PX))
