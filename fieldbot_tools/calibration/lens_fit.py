"""The lens, from many views of a board."""

from collections.abc import Iterable
from typing import Any

import cv2
import numpy as np
from scipy.optimize import least_squares

from fieldbot_core.errors import InputError
from fieldbot_core.lens import Lens
from fieldbot_core.values import Floats, Picture
from fieldbot_tools.calibration.board import View, find_board
from fieldbot_tools.calibration.fitting import board_pose, deviations, rms_px

_FEWEST_VIEWS, _MOST_VIEWS = 8, 30
_MIN_MOVE = 0.02
"""Views count as one unless the board has moved by this share of the picture's width."""
_MIN_COVERAGE, _MIN_TILT_DEG, _MAX_FOCAL_ERROR, _MAX_RMS_PX = 0.5, 15.0, 0.01, 1.5
_ADVICE = "move the board slowly into every corner of the picture, and tilt it about 30° each way"


def calibrate_lens(
    pictures: Iterable[Picture], chessboard: tuple[int, int] | None, fisheye: bool
) -> tuple[Lens, dict[str, Any]]:
    views, size = _varied_views(pictures, chessboard)
    coverage = cv2.contourArea(cv2.convexHull(np.vstack([view.pixels for view in views]).astype(np.float32))) / np.prod(
        size
    )
    if coverage < _MIN_COVERAGE:
        raise InputError(f"the board covered only {coverage:.0%} of the picture; {_ADVICE}")

    def lens_of(values: Floats) -> Lens:
        fx, fy, cx, cy, *distortion = values[:8].tolist()
        if fisheye:
            return Lens(*size, abs(fx), abs(fy), cx, cy, tuple(distortion), "equidistant")
        return Lens(*size, abs(fx), abs(fy), cx, cy, (*distortion, 0.0))

    def misfit(values: Floats) -> Any:
        poses = zip(views, values[8:].reshape(-1, 6), strict=True)
        points = np.vstack([view.points @ cv2.Rodrigues(pose[:3])[0].T + pose[3:] for view, pose in poses])
        return np.nan_to_num(lens_of(values).project(points) - seen, nan=50).ravel()

    seen = np.vstack([view.pixels for view in views])
    focal = size[0] * (0.45 if fisheye else 0.7)
    guess = np.array([focal, focal, (size[0] - 1) / 2, (size[1] - 1) / 2, 0, 0, 0, 0])
    start = np.concatenate([guess, *(board_pose(view, lens_of(guess)) for view in views)])
    fit = least_squares(misfit, start, x_scale="jac", max_nfev=60)
    normals = np.array([cv2.Rodrigues(pose[:3])[0][:, 2] for pose in fit.x[8:].reshape(-1, 6)])
    tilt_deg = float(np.degrees(np.arccos(np.abs(normals @ normals.T).min().clip(max=1))))
    focal_error = float((deviations(fit)[:2] / np.abs(fit.x[:2])).max())
    if tilt_deg < _MIN_TILT_DEG or focal_error > _MAX_FOCAL_ERROR:
        raise InputError(f"these views do not fix the focal length; {_ADVICE}")
    if rms_px(fit) > _MAX_RMS_PX:
        raise InputError(
            f"the corners miss the best lens by {rms_px(fit):.1f} px; is the board flat, and is --fisheye right?"
        )
    figures = {"views": len(views), "coverage": coverage, "rms_px": rms_px(fit), "focal_error_share": focal_error}
    return lens_of(fit.x), figures


def _varied_views(
    pictures: Iterable[Picture], chessboard: tuple[int, int] | None
) -> tuple[list[View], tuple[int, int]]:
    views, sizes = [], set()
    for picture in pictures:
        sizes.add(picture.size)
        if view := find_board(picture.pixels, chessboard):
            views.append(view)
    if len(sizes) > 1:
        raise InputError("the pictures differ in size")
    places = np.reshape([(*view.pixels.min(axis=0), *view.pixels.max(axis=0)) for view in views], (-1, 4))
    gaps, chosen = np.full(len(views), np.inf), list[View]()
    while len(chosen) < _MOST_VIEWS and gaps.max(initial=0) > _MIN_MOVE * max(sizes, default=(1,))[0]:
        chosen.append(views[index := int(gaps.argmax())])
        gaps = np.minimum(gaps, np.abs(places - places[index]).max(axis=1))
    if len(chosen) < _FEWEST_VIEWS:
        hint = _ADVICE if views else "a plain chessboard needs --chessboard with its inner corners, such as 9x6"
        raise InputError(f"the board shows in {len(chosen)} different views, but {_FEWEST_VIEWS} are needed; {hint}")
    return chosen, sizes.pop()
