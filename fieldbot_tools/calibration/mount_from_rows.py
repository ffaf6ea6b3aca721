"""The front camera's mount, from a straight drive along rows of known spacing.

Under the right mount, the road masks on the ground are waves of that spacing that run straight ahead.
"""

import itertools
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from scipy.optimize import minimize

from fieldbot_core.camera import Camera, mount_matrix
from fieldbot_core.errors import InputError
from fieldbot_core.lens import Lens
from fieldbot_core.settings import Mount, Settings
from fieldbot_core.values import Floats, Mask
from fieldbot_nav.lanes.fit import RoadFitter
from fieldbot_nav.lanes.ground_view import GroundView

_FEWEST_MASKS, _PARTS = 12, 4
_MIN_MATCH, _MIN_LANE_SHARE = 0.4, 0.7
_MAX_HEIGHT_ERROR, _MAX_ANGLE_ERROR_DEG = 0.04, 1.0
_MODEL_BIAS = 0.015, 0.4
"""In height as a share, and in degrees: what the road model adds on simulated fields, however long the drive."""
_SIZE = (128, 64)
_HEIGHTS = np.geomspace(0.7, 6, 70)
"""In row spacings."""


def mount_from_rows(masks: Sequence[Mask], lens: Lens, settings: Settings) -> tuple[Mount, dict[str, Any]]:
    """Rows cannot tell where on the machine the camera is, so x and y stay as the settings have them."""
    if len(masks) < _FEWEST_MASKS:
        raise InputError(f"the recording has {len(masks)} pictures, but at least {_FEWEST_MASKS} are needed")
    waves = _Waves(masks, lens)
    best, match = waves.refine(waves.search(), np.arange(len(masks)))
    if match < _MIN_MATCH:
        raise InputError("the recording shows no straight, evenly spaced rows")
    parts = [waves.refine(best, part)[0] for part in np.array_split(np.arange(len(masks)), _PARTS)]
    errors = np.std(parts, axis=0, ddof=1) / np.sqrt(_PARTS)
    height_error, angle_deg = float(errors[0] / best[0]), float(errors[1:].max())
    if height_error > _MAX_HEIGHT_ERROR or angle_deg > _MAX_ANGLE_ERROR_DEG:
        raise InputError(
            f"the parts of this drive agree only to {height_error:.0%} in height and {angle_deg:.1f}°; "
            "drive straight for longer, with at least three rows in view"
        )
    place = settings.front.mount.model_dump(include={"x_m", "y_m"}) if settings.front.mount else {}
    height, pitch_deg, yaw_deg, roll_deg = best.tolist()
    height_m = height * settings.lane.row_spacing_m
    mount = Mount(height_m=height_m, pitch_deg=pitch_deg, yaw_deg=yaw_deg, roll_deg=roll_deg, **place)
    fitter = RoadFitter(GroundView(Camera(lens, mount_matrix(mount)), settings.lane))
    share = float(np.mean([fitter.fit(mask) is not None for mask in masks]))
    if share < _MIN_LANE_SHARE:
        raise InputError(f"even under the best mount, only {share:.0%} of the pictures show parallel rows")
    height_error, angle_deg = np.hypot((height_error, angle_deg), _MODEL_BIAS).tolist()
    figures = {"pictures": len(masks), "parallel_share": share, "height_error_m": height_error * height_m}
    return mount, figures | {"angle_error_deg": angle_deg, "spread_deg": waves.spread_deg(best)}


def _match(swings: Floats, aside: Floats, usable: Floats) -> float:
    """The correlation of the masks with the wave that fits each best. Each picture line has a level of its own."""
    phase = (2 * np.pi * aside).astype(np.float32)
    lines = usable.reshape(_SIZE[::-1])
    waves = np.array([np.cos(phase), np.sin(phase)]).reshape(2, *lines.shape) * lines
    waves = ((waves - waves.sum(2, keepdims=True) / np.maximum(lines.sum(1, keepdims=True), 1)) * lines).reshape(2, -1)
    sums = waves.astype(np.float32) @ swings.T
    explained = (sums * (np.linalg.pinv(waves @ waves.T) @ sums)).sum()
    return float(np.sqrt(explained / (np.einsum("mp,mp->p", swings, swings) @ usable + 1)))


class _Waves:
    """A guess is height in spacings, then pitch, yaw and roll in degrees."""

    def __init__(self, masks: Sequence[Mask], lens: Lens) -> None:
        roads = np.array([cv2.resize(mask.pixels, _SIZE, interpolation=cv2.INTER_AREA) for mask in masks]) / 255
        shares = np.stack(np.meshgrid(*((np.arange(side) + 0.5) / side for side in _SIZE)), axis=-1)
        self._rays = np.nan_to_num(lens.rays(shares * lens.size - 0.5)).reshape(-1, 3)
        self._swings = (roads - roads.mean(axis=2, keepdims=True)).reshape(len(masks), -1).astype(np.float32)

    def search(self) -> Floats:
        """Over pitch and yaw. One Fourier transform of the sideways profile tries every height."""
        swings = self._swings[:: max(1, len(self._swings) // 6), ::3]
        edges = np.linspace(-4, 4, 257)
        carriers = np.exp(2j * np.pi * edges[:-1, None] * _HEIGHTS)
        tried = []
        for pitch_deg, yaw_deg in itertools.product(np.arange(-5, 70, 2.0), np.arange(-14, 15, 2.0)):
            aside, usable = (each[::3] for each in self._aside(np.array([1, pitch_deg, yaw_deg, 0])))
            bins = np.digitize(aside, edges[1:-1])
            profiles = np.array([np.bincount(bins, each * usable, len(carriers)) for each in swings])
            strength = np.abs(profiles @ carriers).sum(axis=0)
            tried.append((strength.max(), _HEIGHTS[strength.argmax()], pitch_deg, yaw_deg, 0))
        return np.array(max(tried)[1:])

    def refine(self, guess: Floats, chosen: Floats) -> tuple[Floats, float]:
        """Also how well the masks match a wave, from 0 to 1."""
        usable, swings = self._aside(guess)[1], self._swings[chosen]

        def mismatch(values: Floats) -> float:
            return -_match(swings, self._aside(values)[0], usable)

        simplex = guess + np.vstack([np.zeros(4), np.diag([0.03 * guess[0], 0.7, 0.7, 0.7])])
        fit = minimize(mismatch, guess, method="Nelder-Mead", options={"initial_simplex": simplex, "xatol": 1e-3})
        return fit.x, -fit.fun

    def spread_deg(self, guess: Floats) -> float:
        """The angle on the ground between the rows on the left and those on the right; zero if they are parallel."""
        aside, usable = self._aside(guess)
        ahead = self._ground(guess)[:, 0]
        turns = np.arange(-4, 4, 0.05)
        left, right = (
            turns[np.argmax([_match(self._swings, aside - np.tan(np.radians(turn)) * ahead, side) for turn in turns])]
            for side in (usable & (aside > 0), usable & (aside < 0))
        )
        return float(left - right)

    def _aside(self, guess: Floats) -> tuple[Floats, Floats]:
        """Each pixel's sideways place in spacings, and whether it is near enough to show rows."""
        ahead, aside = self._ground(guess).T
        return aside, (np.hypot(ahead, aside) < 6 * guess[0]) & (np.abs(aside) < 3.5 * guess[0])

    def _ground(self, guess: Floats) -> Floats:
        mount = Mount.model_construct(height_m=1, pitch_deg=guess[1], yaw_deg=guess[2], roll_deg=guess[3])
        rays = self._rays @ mount_matrix(mount)[:3, :3].T
        return np.asarray(rays[:, :2] * guess[0] / np.maximum(-rays[:, 2:], 1e-3))
