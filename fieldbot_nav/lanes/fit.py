"""Fits a family of parallel roads to one mask.

Road k lies at y = a + b·d + c·d²/2 + k·spacing·(1 + e + f·d), where d is x counted from the middle of the view.
The small terms e and f absorb errors in the camera's height and pitch, and its nodding.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from fieldbot_core.values import Flags, Floats, Mask
from fieldbot_nav.lanes.ground_view import BANDS, GroundView

_ROADS = np.arange(-4, 5)
_ACROSS = (np.arange(12) - 5.5) / 12
"""Where a cell, one band of one road, is sampled, in spacings from its centre."""
_WAVE_AND_MEAN = np.array([2 * np.cos(math.tau * _ACROSS), 2 * np.sin(math.tau * _ACROSS), np.ones(12)]) / 12
_MIN_CONTRAST = 0.2
"""Amplitude of the wave across a cell; a perfect mask gives 0.6."""
_SURE_CONTRAST, _FAINT_CONTRAST = 0.47, 0.32
_MANY_ROADS, _NEARLY_ALL = 4, 0.8
_MIN_OWN_CELLS = 4
_MAX_MISS = 0.15
"""How far, in spacings, a cell's centre may lie from the fit and still support it."""
_MIN_AGREEMENT = 0.65
_MIN_CELLS = 14
_MAX_STRETCH = 0.25
_PRIOR_INFORMATION = np.diag(np.array([10, 10, 0.05, 0.1, 0.04]) ** -2.0)
_CORRELATED_CELLS = 6
"""Neighbouring cells see the same plants, so about this many count as one measurement."""
_SHORTEST_BANDS = 3
_BARE_BEYOND = 0.15
"""Past a road's end, this share of the cells is bare. The rest may be furrows along the headland."""


def shift_along(x_m: float) -> Floats:
    """Takes a line's y, slope and curvature to those `x_m` further on."""
    return np.array([[1, x_m, x_m**2 / 2], [0, 1, x_m], [0, 0, 1]])


def _lengthwise(cells: Flags) -> Flags:
    """Without those that stand alone, as where a furrow crosses."""
    return np.asarray(
        cv2.morphologyEx(cells.astype(np.uint8), cv2.MORPH_OPEN, np.ones((_SHORTEST_BANDS, 1)), borderValue=0) > 0
    )


@dataclass(frozen=True)
class RoadFit:
    """Road 0 at `x_m`; the others lie at multiples of `spacing_m` beside it."""

    x_m: float
    line: Floats
    """y, slope and curvature."""
    covariance: Floats
    spacing_m: float
    support: Flags
    """By band and road: the cells that agree with the fit."""
    bare: Flags
    """By band and road: the cells that clearly show no road."""
    contrast: Floats
    """By band and road; NaN outside the picture."""
    bands_x_m: Floats

    @property
    def view_share(self) -> float:
        """Of the bands: those that show roads."""
        return float(self.support.any(axis=1).mean())

    def is_convincing(self, road: float) -> bool:
        """Enough to take up a lane. Around a lone weed the model also draws roads, but faint, short and few."""
        beside, own = np.abs(_ROADS - road) <= 1, np.abs(_ROADS - road) < 1
        near = np.s_[: 2 * BANDS // 3]
        support, contrast = self.support[near, beside], self.contrast[near, beside]
        are_many = (self.support.sum(axis=0) >= BANDS // 4).sum() >= _MANY_ROADS
        are_whole = support.sum() >= _NEARLY_ALL * np.isfinite(contrast).sum()
        return bool(
            self.support[:, own].sum() >= _MIN_OWN_CELLS
            and support.sum() >= max(np.isfinite(contrast).sum() / 2, 1)
            and contrast[support].mean() >= (_FAINT_CONTRAST if are_many and are_whole else _SURE_CONTRAST)
        )

    def road_at(self, y_m: float, follow: str) -> float:
        """The number of the nearest road; for a machine that follows a row, a half."""
        half = 0.5 if follow == "row" else 0.0
        return round((y_m - float(self.line[0])) / self.spacing_m - half) + half

    def cells_near(self, road: float, beyond_m: float = -math.inf) -> int:
        """How many support the fit, on that road and its neighbours."""
        return int(self.support[self.bands_x_m > beyond_m][:, np.abs(_ROADS - road) <= 1].sum())

    def road_ends(self) -> Floats:
        """The points at which roads in view give way to bare ground."""
        last = BANDS - 1 - self.support[::-1].argmax(axis=0)
        is_beyond = np.arange(BANDS)[:, None] > last
        ends = (self.support.sum(axis=0) >= 3) & (((self.contrast < _MIN_CONTRAST) & is_beyond).sum(axis=0) >= 3)
        x_m = self.bands_x_m[last[ends]]
        y_m = np.polyval(self.line[::-1] * (0.5, 1, 1), x_m - self.x_m) + _ROADS[ends] * self.spacing_m
        return np.column_stack([x_m, y_m])

    def extent(self, road: float) -> tuple[float, bool]:
        """For a road, or a row between two: how far it is seen, and whether it ends there."""
        beside = np.abs(_ROADS - road) <= 1
        seen = np.flatnonzero(self.support[:, beside].any(axis=1))
        if len(seen) == 0:
            return 0.0, False
        beyond = self.bare[seen[-1] + 1 :, beside]
        return float(self.bands_x_m[seen[-1]]), len(beyond) >= 3 and bool(beyond.mean() > _BARE_BEYOND)


class RoadFitter:
    def __init__(self, ground: GroundView) -> None:
        self.ground = ground
        self._x_m = float(ground.x_m[BANDS // 3])
        self._ahead = ground.x_m - self._x_m
        ahead, road = np.meshgrid(self._ahead, _ROADS * ground.spacing_m, indexing="ij")
        self._beside = road
        self._design = np.stack([np.ones_like(ahead), ahead, ahead**2 / 2, road, road * ahead], axis=-1)
        x_m, _, height_m = ground.camera.position
        distance = np.hypot(ground.x_m - x_m, height_m)[:, None]
        # Far cells are coarser, and outer ones are displaced more by the plants' height.
        self._trust = 1 / (0.5 + (distance / distance.min()) ** 2 / 2) / (1 + (road / height_m) ** 2)

        self._stretches = np.array([-0.16, -0.08, 0, 0.08, 0.17])
        slopes, curvatures = np.meshgrid(np.linspace(-0.45, 0.45, 61), np.linspace(-0.06, 0.06, 7))
        self._shapes = np.column_stack([slopes.ravel(), curvatures.ravel()])
        waves = math.tau / (ground.spacing_m * (1 + self._stretches))[:, None, None]
        sideways = ground.y_m - ground.camera.position[1]
        window = ground.visible * np.exp(-((sideways / (2 * ground.spacing_m)) ** 2) / 2)
        self._averaging = (window / np.maximum(window.sum(axis=1, keepdims=True), 1e-9)).astype(np.float32)
        self._window = (window * np.sqrt(self._trust.max(axis=1, keepdims=True))).astype(np.float32)
        self._carriers = np.exp(1j * waves[:, 0] * sideways).astype(np.complex64)
        self._bends = np.exp(-1j * waves * (self._shapes @ [self._ahead, self._ahead**2 / 2])).astype(np.complex64)

    def fit(self, mask: Mask, from_m: float = -math.inf) -> RoadFit | None:
        """None unless the mask shows parallel roads at about the set spacing. Nearer ground is not looked at."""
        view, spacing_m = self.ground.look(mask), self.ground.spacing_m
        view[self.ground.x_m < from_m] = np.nan
        terms = self._search(view)
        for tolerance in (0.3, 0.2, _MAX_MISS, _MAX_MISS):
            expected = self._design @ terms + self._beside
            miss, contrast, level = self._measure(view, expected, terms)
            clear = contrast > _MIN_CONTRAST
            closeness = np.clip(1 - (miss / (1.5 * tolerance * spacing_m)) ** 2, 0, 1)
            weights = np.where(_lengthwise(clear & (closeness > 0)), contrast * closeness, 0) ** 2 * self._trust
            if np.count_nonzero(weights) < _MIN_CELLS:
                return None
            terms, covariance = self._solve(expected + miss - self._beside, weights, miss)

        support = _lengthwise(clear & (np.abs(miss) < _MAX_MISS * spacing_m))
        length_m = support.any(axis=1).sum() * self.ground.band_m
        if (
            support.sum() < _MIN_CELLS
            or self._trust[support].sum() < _MIN_AGREEMENT * self._trust[_lengthwise(clear)].sum()
            or length_m < min(1.5 * spacing_m, BANDS / 2 * self.ground.band_m)
            or abs(terms[3]) > _MAX_STRETCH
        ):
            return None
        # Where the rows fill only a part of the view, the line is best known a third of the way into that part.
        seen_m = self._ahead[support.any(axis=1)]
        best_m = float(seen_m[len(seen_m) // 3])
        shift = shift_along(best_m)
        return RoadFit(
            self._x_m + best_m,
            shift @ terms[:3],
            shift @ covariance[:3, :3] @ shift.T,
            spacing_m * (1 + terms[3]),
            support,
            level < 0.2,
            contrast,
            self.ground.x_m,
        )

    def _search(self, view: Floats) -> Floats:
        """The spacing, slope and curvature under which the waves of all bands add up best."""
        known = np.fmax(view, 0)
        level = (known * self._averaging).sum(axis=1, keepdims=True)
        bands = self._carriers @ ((known - level) * self._window).T
        sums = (self._bends @ bands[..., None])[..., 0]
        stretch, shape = np.unravel_index(np.argmax(np.abs(sums)), sums.shape)
        spacing_m = self.ground.spacing_m * (1 + self._stretches[stretch])
        y_m = self.ground.camera.position[1] + np.angle(sums[stretch, shape]) / math.tau * spacing_m
        return np.array([y_m, *self._shapes[shape], self._stretches[stretch], 0])

    def _measure(self, view: Floats, expected: Floats, terms: Floats) -> tuple[Floats, Floats, Floats]:
        """For each cell: how far the road's centre is from where it is expected, its contrast and its mean."""
        spacing_m = (self.ground.spacing_m * (1 + terms[3] + terms[4] * self._ahead))[:, None]
        cells = self.ground.sample(view, expected[..., None] + spacing_m[..., None] * _ACROSS)
        cosine, sine, mean = (_WAVE_AND_MEAN @ cells.reshape(-1, len(_ACROSS)).T).reshape(3, BANDS, -1)
        phase = np.where(np.isnan(mean), 0, np.arctan2(sine, cosine))
        return phase * (spacing_m / math.tau), np.hypot(cosine, sine), mean

    def _solve(self, centres: Floats, weights: Floats, miss: Floats) -> tuple[Floats, Floats]:
        design, weights = self._design.reshape(-1, 5), weights.ravel() / weights.max()
        scatter = (weights * miss.ravel() ** 2).sum() / np.count_nonzero(weights) + (0.01 * self.ground.spacing_m) ** 2
        weighted = design.T * weights / (scatter * _CORRELATED_CELLS)
        covariance = np.linalg.inv(weighted @ design + _PRIOR_INFORMATION)
        return covariance @ weighted @ centres.ravel(), covariance
