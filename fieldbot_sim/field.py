"""The truth: where rows and plants stand, in the world frame. The rows run along x."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from fieldbot_core.values import Flags, Floats
from fieldbot_sim.looks import Look
from fieldbot_sim.plot import Plot

PATCH_M = 2.0
_BARE_EVERY_M = 9.0
START, END, WIDTH, COLOUR, RANK = slice(0, 3), slice(3, 6), 6, slice(7, 10), 10
"""Columns of a stroke: a stalk or leaf as a thick line in space. Low ranks stay visible from afar."""


@dataclass(frozen=True)
class Layout:
    """A road's centre lies at `across` = 0, and at every multiple of the spacing."""

    spacing_m: float
    end_m: float = math.inf
    sway_m: float = 0.0
    wavelength_m: float = 80.0
    roads: tuple[int, int] = (-200, 200)
    """The outermost roads on the right and on the left."""
    slope_rad: float = 0.0
    """The ground falls to the right. Plants grow upright, so on it they lean to the left."""
    bare_m: float = 0.0
    """No row has plants for this length, once in every `_BARE_EVERY_M`."""
    plot: Plot | None = None
    """A whole field, with headlands."""

    def centre_y(self, x_m: Floats | float) -> Any:
        return self.sway_m * (1 - np.cos(x_m * (math.tau / self.wavelength_m))) if self.sway_m else 0.0 * x_m

    def across(self, points: Floats) -> Floats:
        """Sideways position in row spacings."""
        y_m = points[..., 1] - self.centre_y(points[..., 0]) if self.sway_m else points[..., 1]
        return np.asarray(y_m / self.spacing_m)

    def straightened(self, points: Floats) -> Floats:
        """Where the points would be if the rows did not sway."""
        return points - self.centre_y(points[..., :1]) * (0, 1) if self.sway_m else points

    def planted(self, points: Floats, across: Floats | None = None) -> Flags:
        """`across` saves working that out again."""
        across = self.across(points) if across is None else across
        along = self.plot.planted(self.straightened(points)) if self.plot else points[..., 0] < self.end_m
        return np.asarray(along & (across > self.roads[0] - 0.8) & (across < self.roads[1] + 0.8))


def grow_patch(layout: Layout, look: Look, seed: int, cell: tuple[int, int]) -> Floats:
    """The strokes of one square of the field, sorted by rank. The same arguments give the same plants."""
    rng = np.random.default_rng([seed, cell[0] % 2**32, cell[1] % 2**32])
    corner = np.array(cell) * PATCH_M
    weeds = corner + rng.uniform(0, PATCH_M, (rng.poisson(look.weeds_per_m2 * PATCH_M**2 * rng.exponential()), 2))
    weeds[:, 1] += layout.centre_y(weeds[:, 0])
    parts = [_leaves(rng, weeds, 0.07, 0.06, 0.025, 5, look.weed_bgr, blades=False)]
    if look.crop != "bare":
        parts += _crop(rng, sow(layout, look, seed, cell), look)
    strokes = np.concatenate(parts)
    for point in (strokes[:, START], strokes[:, END]):
        point[:, 1] += point[:, 2] * math.tan(layout.slope_rad)
    strokes[:, RANK] = rng.uniform(size=len(strokes))
    return np.asarray(strokes[np.argsort(strokes[:, RANK])], np.float32)


def sow(layout: Layout, look: Look, seed: int, cell: tuple[int, int]) -> Floats:
    """Where the crop's plants stand in one square."""
    rng, corner = np.random.default_rng([seed, cell[0] % 2**32, cell[1] % 2**32, 1]), np.array(cell) * PATCH_M
    first, last = np.ceil((corner[1] + np.array([0, PATCH_M])) / layout.spacing_m - 0.5)
    rows_y = (np.arange(first, last) + 0.5) * layout.spacing_m
    x, y = np.meshgrid(corner[0] + np.arange(0, PATCH_M, look.plant_gap_m), rows_y)
    gap_centre = corner[0] + rng.uniform(0, PATCH_M, (len(rows_y), 1))
    in_gap = np.abs(x - gap_centre) < rng.exponential(look.missing * 1.5 + 1e-6, gap_centre.shape)
    kept = ~in_gap & (rng.uniform(size=x.shape) > look.missing) & (x % _BARE_EVERY_M < _BARE_EVERY_M - layout.bare_m)
    x = x[kept] + rng.normal(0, look.plant_gap_m / 4, kept.sum())
    y = y[kept] + rng.normal(0, look.scatter_m, len(x)) + rng.choice([-0.5, 0.5], len(x)) * look.twin_m
    plants = np.column_stack([x, y + layout.centre_y(x)])
    return np.asarray(plants[layout.planted(plants)])


def _crop(rng: np.random.Generator, plants: Floats, look: Look) -> list[Floats]:
    size = (look.height_m, look.radius_m)
    if look.crop != "stubble":
        return [_leaves(rng, plants, *size, look.leaf_m, look.leaves, look.leaf_bgr, blades=look.crop == "blades")]
    feet = np.column_stack([plants, np.zeros(len(plants))])
    tops = feet + rng.normal((0, 0, 1), (0.1, 0.1, 0.15), feet.shape) * look.height_m
    forks = np.repeat(feet + (tops - feet) * rng.uniform(0.3, 0.9, (len(feet), 1)), look.leaves, axis=0)
    tips = forks + rng.normal((0, 0, 0.5), 0.6, forks.shape) * look.radius_m
    lint = tips[rng.uniform(size=len(tips)) < look.missing / 3]
    return [
        _strokes(rng, feet, tops, 0.012, look.leaf_bgr),
        _strokes(rng, forks, tips, 0.006, look.leaf_bgr),
        _strokes(rng, tips[::3], tips[::3], look.leaf_m, look.leaf_bgr * 1.2),
        _strokes(rng, lint, lint, 0.025, np.full(3, 225.0)),
    ]


def _leaves(
    rng: np.random.Generator,
    plants: Floats,
    height_m: float,
    radius_m: float,
    leaf_m: float,
    count: int,
    bgr: Floats,
    *,
    blades: bool,
) -> Floats:
    vigour = np.repeat(rng.uniform(0.6, 1.15, len(plants)), count)
    feet = np.repeat(np.column_stack([plants, np.zeros(len(plants))]), count, axis=0)
    bearing, rise = rng.uniform(0, math.tau, len(feet)), rng.uniform(0.25, 1, len(feet))
    outward = np.column_stack([np.cos(bearing), np.sin(bearing), np.zeros(len(feet))])
    reach = radius_m * vigour * np.sqrt(rng.uniform(size=len(feet)) * (1.15 - rise**3))
    lift = (height_m * vigour * rise)[:, None] * (0, 0, 1)
    tips = feet + outward * reach[:, None] + lift
    stems = feet + lift * 0.45 if blades else tips - outward * leaf_m * 0.7 + rng.normal(0, leaf_m / 5, tips.shape)
    return _strokes(rng, stems, tips, leaf_m * vigour * (1 if blades else 0.75), bgr * (0.5 + 0.65 * rise[:, None]))


def _strokes(rng: np.random.Generator, start: Floats, end: Floats, width_m: Floats | float, bgr: Floats) -> Floats:
    strokes = np.zeros((len(start), RANK + 1))
    strokes[:, START], strokes[:, END], strokes[:, WIDTH] = start, end, width_m
    shade = rng.lognormal(0, 0.2, (len(start), 1)) * rng.lognormal(0, 0.05, (len(start), 3))
    strokes[:, COLOUR] = np.clip(bgr * shade, 0, 255)
    return strokes
