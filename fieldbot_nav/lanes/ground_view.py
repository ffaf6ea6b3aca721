"""The mask as seen from above."""

from functools import lru_cache

import cv2
import numpy as np

from fieldbot_core.camera import Camera
from fieldbot_core.errors import SetupError
from fieldbot_core.field_settings import LaneSettings
from fieldbot_core.values import Floats, Mask

BANDS = 28
STEPS_PER_ROAD = 16
_LINES_PER_BAND = 3
_FINEST_ROAD = 1 / 24
"""A row spacing narrower than this share of the picture is too fine for a mask to show."""


class GroundView:
    """Bands across the direction of travel, from the nearest ground in view to the furthest that is of use."""

    def __init__(self, camera: Camera, settings: LaneSettings) -> None:
        self.camera = camera
        self.spacing_m = settings.row_spacing_m
        self.step_m = self.spacing_m / STEPS_PER_ROAD
        steps = int((5 * self.spacing_m + 0.4 * settings.range_m) / self.step_m)
        self.y_m = camera.position[1] + np.arange(-steps, steps + 1) * self.step_m
        near_m, far_m = self._useful_range(settings.range_m)
        self.band_m = (far_m - near_m) / BANDS
        self.x_m = near_m + (np.arange(BANDS) + 0.5) * self.band_m
        lines = near_m + (np.arange(BANDS * _LINES_PER_BAND) + 0.5) * self.band_m / _LINES_PER_BAND
        pixels = self._pixels(lines)
        self.visible = camera.shows(pixels).reshape(BANDS, _LINES_PER_BAND, -1).all(axis=1)
        self._shares = np.nan_to_num((pixels + 0.5) / camera.lens.size).clip(0, 1).astype(np.float32)
        self._places = lru_cache(maxsize=1)(self._places_in)
        self._to_probability = np.where(self.visible, 1 / (255 * _LINES_PER_BAND), np.nan).astype(np.float32)
        self._band_starts = np.arange(BANDS)[:, None] * len(self.y_m)

    def look(self, mask: Mask) -> Floats:
        """The probability of road by band and sideways step; NaN outside the picture."""
        columns, rows = self._places(mask.pixels.shape)
        lines = cv2.remap(mask.pixels, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return np.asarray(lines.reshape(BANDS, _LINES_PER_BAND, -1).sum(axis=1, dtype=np.uint16) * self._to_probability)

    def sample(self, view: Floats, y_m: Floats) -> Floats:
        """The view at sideways positions (BANDS, ...)."""
        columns = ((y_m - self.y_m[0]) / self.step_m).reshape(BANDS, -1).clip(0, len(self.y_m) - 1.001)
        whole = columns.astype(int)
        places = self._band_starts + whole
        first = view.take(places)
        return np.asarray(first + (view.take(places + 1) - first) * (columns - whole)).reshape(y_m.shape)

    def _places_in(self, shape: tuple[int, int]) -> tuple[Floats, Floats]:
        """The column and the row of each sample in a mask of that shape."""
        return self._shares[..., 0] * shape[1] - 0.5, self._shares[..., 1] * shape[0] - 0.5

    def _pixels(self, x_m: Floats) -> Floats:
        return self.camera.to_pixels(np.stack(np.meshgrid(x_m, self.y_m, indexing="ij"), axis=-1))

    def _useful_range(self, range_m: float) -> tuple[float, float]:
        x_m = self.camera.position[0] + np.linspace(-1, range_m, 160)
        pixels = self._pixels(x_m)
        road_px = np.linalg.norm(np.gradient(pixels, axis=1), axis=-1) * STEPS_PER_ROAD
        clear = self.camera.shows(pixels) & (road_px >= _FINEST_ROAD * self.camera.lens.width)
        useful = x_m[clear.sum(axis=1) >= 1.3 * STEPS_PER_ROAD]
        if len(useful) == 0 or useful[-1] - useful[0] < self.spacing_m:
            raise SetupError(
                f"the front camera sees too little ground to find rows {self.spacing_m} m apart; "
                "check front.mount, lane.row_spacing_m and lane.range_m"
            )
        return float(useful[0]), float(useful[-1])
