"""Pixels to rays and back. As in ROS and OpenCV, the centre of the first pixel is (0, 0)."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fieldbot_core.errors import InputError
from fieldbot_core.values import Floats

MODELS = ("plumb_bob", "rational_polynomial", "equidistant")
_TERMS = 14
"""In OpenCV's order: k1, k2, p1, p2, k3 to k6, the thin prism's s1 to s4, and the sensor's tilt about x and y."""


@dataclass(frozen=True)
class Lens:
    """Intrinsics and distortion. A point or pixel that the model cannot map becomes NaN."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()
    model: str = "plumb_bob"

    def __post_init__(self) -> None:
        if not np.isfinite([self.fx, self.fy, self.cx, self.cy, *self.distortion]).all():
            raise InputError("the calibration holds a value that is not a finite number")
        if min(self.width, self.height, self.fx, self.fy) <= 0:
            raise InputError("the calibration's size or focal length is zero; calibrate the camera")
        if self.model not in MODELS:
            raise InputError(f"distortion model {self.model!r} is not one of {', '.join(MODELS)}")
        if any(self.distortion[4 if self.model == "equidistant" else _TERMS :]):
            raise InputError(f"too many distortion coefficients for {self.model}; calibrate with fewer")

    @classmethod
    def from_field_of_view(cls, size: tuple[int, int], hfov_deg: float) -> "Lens":
        width, height = size
        focal = width / 2 / math.tan(math.radians(hfov_deg) / 2)
        return cls(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height

    def project(self, points: Floats) -> Floats:
        """Pixels of points (..., 3) in the optical frame: x right, y down, z forward."""
        sideways = np.maximum(np.hypot(points[..., 0], points[..., 1]), 1e-12)
        angle = np.arctan2(sideways, points[..., 2])
        angle = np.where(angle <= self._radial_table[0][-1], angle, np.nan)
        direction = points[..., :2] / sideways[..., None]
        plane = direction * self._radius(angle)[..., None] + self._decentring(direction, angle)
        plane = _mapped(plane, self._tilt) if any(self._terms[12:]) else plane
        return np.asarray(plane * (self.fx, self.fy) + (self.cx, self.cy))

    def rays(self, pixels: Floats) -> Floats:
        """Unit vectors in the optical frame through pixels (..., 2)."""
        angles, radii = self._radial_table
        plane = (np.asarray(pixels, float) - (self.cx, self.cy)) / (self.fx, self.fy)
        radial = plane = _mapped(plane, np.linalg.inv(self._tilt)) if any(self._terms[12:]) else plane
        for _ in range(12 if any(self._decentring_terms) else 1):
            radius = np.maximum(np.hypot(radial[..., 0], radial[..., 1]), 1e-12)
            direction = radial / radius[..., None]
            angle = np.interp(radius, radii, angles, right=np.nan)
            radial = plane - self._decentring(direction, angle)
        return np.concatenate([direction * np.sin(angle)[..., None], np.cos(angle)[..., None]], axis=-1)

    @cached_property
    def _radial_table(self) -> tuple[Floats, Floats]:
        """Angle from the axis against radius, up to where the polynomial folds back on itself."""
        angles = np.radians(np.linspace(0, 110 if self.model == "equidistant" else 85, 8000))
        radii = self._radius(angles)
        folds = np.flatnonzero(np.diff(radii) <= 0)
        end = folds[0] + 1 if len(folds) else len(angles)
        return angles[:end], radii[:end]

    @cached_property
    def _terms(self) -> tuple[float, ...]:
        return (*self.distortion, *[0.0] * _TERMS)[:_TERMS]

    @property
    def _decentring_terms(self) -> tuple[float, ...]:
        return (0.0,) * 6 if self.model == "equidistant" else self._terms[2:4] + self._terms[8:12]

    @cached_property
    def _tilt(self) -> Floats:
        """The homography from an upright sensor to the tilted one."""
        (cos_x, cos_y), (sin_x, sin_y) = np.cos(self._terms[12:]), np.sin(self._terms[12:])
        return np.array([[cos_x, 0, 0], [-sin_x * sin_y, cos_y, 0], [sin_y, -cos_y * sin_x, cos_y * cos_x]])

    def _radius(self, angle: Floats) -> Floats:
        if self.model == "equidistant":
            return np.asarray(angle * np.polyval([*self._terms[3::-1], 1], angle**2))
        k1, k2, _, _, k3, k4, k5, k6 = self._terms[:8]
        r = np.tan(angle)
        return np.asarray(r * np.polyval([k3, k2, k1, 1], r**2) / np.polyval([k6, k5, k4, 1], r**2))

    def _decentring(self, direction: Floats, angle: Floats) -> Floats | float:
        """The tangential and thin prism terms."""
        if not any(self._decentring_terms):
            return 0.0
        p1, p2, s1, s2, s3, s4 = self._decentring_terms
        x, y, r2 = direction[..., 0], direction[..., 1], np.tan(angle) ** 2
        across = 2 * p1 * x * y + p2 * (1 + 2 * x * x) + s1 + s2 * r2
        down = p1 * (1 + 2 * y * y) + 2 * p2 * x * y + s3 + s4 * r2
        return np.asarray(np.stack([across, down], -1) * r2[..., None])


def _mapped(points: Floats, homography: Floats) -> Floats:
    mapped = points @ homography[:, :2].T + homography[:, 2]
    return np.asarray(mapped[..., :2] / np.where(mapped[..., 2:] > 0, mapped[..., 2:], np.nan))
