"""Finds a grid of points again in an earlier picture, starting from where flat ground would put them."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import cv2
import numpy as np

from fieldbot_core.camera import Camera
from fieldbot_core.lens import Lens
from fieldbot_core.poses import Pose, turn_between
from fieldbot_core.values import Flags, Floats, Pixels

ROWS, COLUMNS = 12, 16
_WIDTH_PX, _WINDOW_PX, _KNOT_PX = 320, 13, 8
_PATCH = np.mgrid[-5:6, -5:6].reshape(2, -1).astype(np.float32)
_SMOOTHING_PX, _COARSEST_PX = 0.6, 7
_LEAST_LIKENESS, _LEAST_DETAIL = 0.6, 0.6
"""Two patches show the same thing if they correlate that well, and share detail of that many grey levels."""
_ABOVE_NOISE = 3.0
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 0.03)


@dataclass(frozen=True)
class Step:
    """The machine's motion between two pictures, in its frame at the first."""

    shift_m: Floats
    turn_rad: float
    speed_change_m_s: float
    turn_rate_change_rad_s: float

    @classmethod
    def between(cls, start: Pose, end: Pose) -> "Step":
        shift_m = np.append(start.to_base(np.array([end.x_m, end.y_m])), 0)
        rates = end.speed_m_s - start.speed_m_s, end.yaw_rate_rad_s - start.yaw_rate_rad_s
        return cls(shift_m, turn_between(start, end), *rates)

    @cached_property
    def length_m(self) -> float:
        return math.hypot(*self.shift_m)

    @cached_property
    def turn(self) -> Floats:
        cos, sin = math.cos(self.turn_rad), math.sin(self.turn_rad)
        return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])

    def travel_m(self, camera: Camera) -> Floats:
        return np.asarray(self.turn @ camera.position + self.shift_m - camera.position)

    def earlier(self, rays: Floats, camera: Camera) -> Floats:
        """Where flat ground along those rays was at the first picture. Rays are in `base_link`, of any length."""
        return np.asarray(rays @ self.turn.T + nearness(rays, camera) * self.travel_m(camera))


def nearness(rays: Floats, camera: Camera) -> Floats:
    """One over the distance to the ground along unit rays; zero above the horizon."""
    return np.asarray(np.maximum(-rays[..., 2:], 0) / camera.position[2])


@dataclass(frozen=True)
class Matches:
    """The grid's points that were found again."""

    indices: Floats
    earlier_indices: Floats
    """The grid's point that is nearest to where each was."""
    rays: Floats
    earlier_rays: Floats
    """Both in the optical frame."""
    pixel_rad: float
    overlap: float
    """The share of the wanted points that should be in both pictures."""


@dataclass(frozen=True)
class Shrunk:
    """A picture as the flow needs it."""

    grey: Pixels
    patches: Floats
    """Around each point of the grid."""
    spreads: Floats


class Flow:
    def __init__(self, lens: Lens) -> None:
        self.lens, self._scale = lens, min(_WIDTH_PX / max(lens.size), 1)
        self._size = round(lens.width * self._scale), round(lens.height * self._scale)
        self._stretch = np.divide(lens.size, self._size)
        self._points = _grid(self._size, COLUMNS, ROWS).reshape(-1, 2).astype(np.float32)
        self.pixels = self._full(self._points)
        self._rays = lens.rays(self.pixels)
        self._knots = lens.rays(
            self._full(_grid(self._size, *np.maximum(np.divide(self._size, _KNOT_PX), 2).astype(int)))
        )

    def shrink(self, pixels: Pixels) -> Shrunk:
        grey = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
        if (whole := int(1 / self._scale)) > 1:  # By a whole number, averaging is several times as fast.
            grey = cv2.resize(grey, None, fx=1 / whole, fy=1 / whole, interpolation=cv2.INTER_AREA)
        grey = cv2.resize(grey, self._size)
        return Shrunk(grey, patches := _patches(grey, self._points), _spreads(patches))

    def brightness(self, small: Pixels) -> Floats:
        return cv2.resize(small, (COLUMNS, ROWS), interpolation=cv2.INTER_AREA).ravel()

    def changes(self, earlier: Shrunk, later: Shrunk) -> Flags:
        """Where new sharp detail has come into the picture, as on stalks and leaves that cannot be followed."""
        is_same = _shared(later.patches, earlier.patches) > _LEAST_LIKENESS * later.spreads * earlier.spreads
        return np.asarray((later.spreads > _ABOVE_NOISE) & ~is_same)

    def match(self, earlier: Shrunk, later: Shrunk, camera: Camera, step: Step, wanted: Flags) -> Matches:
        """`wanted` are the grid's points to look for."""
        turn = camera.base_from_optical[:3, :3]
        knots = self._small(self.lens.project(step.earlier(self._knots @ turn.T, camera) @ turn))
        offsets = np.nan_to_num(knots - _grid(self._size, *knots.shape[1::-1]), nan=1e4).astype(np.float32)
        places = cv2.resize(offsets, self._size) + _grid(self._size, *self._size)
        warped = cv2.remap(earlier.grey, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        indices = np.flatnonzero(wanted & self._is_inside(_sample(places, self._points)))
        overlap = len(indices) / max(int(wanted.sum()), 1)
        points: Floats = self._points[indices]
        found = points
        if len(points):
            window = _WINDOW_PX, _WINDOW_PX
            found = cv2.calcOpticalFlowPyrLK(later.grey, warped, points, None, None, None, window, 2, _STOP, 0, 1e-6)[0]
            other = _patches(warped, found)
            shared = _shared(later.patches[indices], other)
            found = _sample(places, found)
            alike = (shared > _LEAST_LIKENESS * later.spreads[indices] * _spreads(other)) & (shared > _LEAST_DETAIL**2)
            indices, found = (each[alike & self._is_inside(found)] for each in (indices, found))
        column, row = ((found + 0.5) / self._size * (COLUMNS, ROWS)).astype(int).T
        rays = self._rays[indices], self.lens.rays(self._full(found))
        return Matches(indices, row * COLUMNS + column, *rays, 1 / (self.lens.fx * self._scale), overlap)

    def _is_inside(self, points: Floats) -> Flags:
        return np.asarray(((points > 4) & (points < np.subtract(self._size, 5))).all(axis=1))

    def _full(self, points: Floats) -> Floats:
        return np.asarray((points + 0.5) * self._stretch - 0.5)

    def _small(self, pixels: Floats) -> Floats:
        return np.asarray((pixels + 0.5) / self._stretch - 0.5)


@lru_cache(maxsize=16)
def _grid(size: tuple[int, int], columns: int, rows: int) -> Floats:
    """The middles of that many cells, in pixels."""
    shares = np.meshgrid((np.arange(columns) + 0.5) / columns, (np.arange(rows) + 0.5) / rows)
    return np.asarray(np.stack(shares, axis=-1) * size - 0.5, np.float32)


def _sample(picture: Floats, points: Floats) -> Floats:
    return np.asarray(cv2.remap(picture, points[None], None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)[0])


def _patches(small: Pixels, points: Floats) -> Floats:
    """Fine detail only: dirt on the lens is out of focus, and has none."""
    grey = small.astype(np.float32)
    detail = cv2.GaussianBlur(grey, (5, 5), _SMOOTHING_PX) - cv2.blur(grey, (_COARSEST_PX, _COARSEST_PX))
    x, y = points[:, :1] + _PATCH[0], points[:, 1:] + _PATCH[1]
    patches = cv2.remap(detail, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(patches - patches.mean(axis=1, keepdims=True))


def _shared(patches: Floats, others: Floats) -> Floats:
    """The covariance of each pair."""
    return np.asarray(np.einsum("ij,ij->i", patches, others) / patches.shape[1])


def _spreads(patches: Floats) -> Floats:
    return np.sqrt(_shared(patches, patches))
