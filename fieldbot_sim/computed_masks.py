"""Road masks worked out from the truth, with faults as large as the shipped model's in drawn pictures."""

import math

import cv2
import numpy as np

from fieldbot_core.camera import Camera
from fieldbot_core.poses import Pose
from fieldbot_core.sim_settings import SimSettings
from fieldbot_core.values import Pixels
from fieldbot_sim.field import Layout
from fieldbot_sim.soil import Tiling, noise

_SIZE = (128, 88)
_ROAD_SHARE = 0.6
_LEAN_RAD, _LEANS_ABOUT_M, _ASIDE_M = 0.003, 5.0, 0.009
"""Each field's masks are turned and shifted by about this much."""
_WOBBLE_M, _RAGGED_M, _FADED = 0.025, 0.25, 0.35
"""These vary over the ground: the roads' middles, their ends, and how clearly they show."""
_FALSE_SLANT = 0.1
_LOST_SHARE = 0.02


class ComputedMasks:
    """The headland's furrows show as roads."""

    def __init__(self, camera: Camera, layout: Layout, sim: SimSettings) -> None:
        self._layout, self._shake_deg, self._rng = layout, sim.shake_deg, np.random.default_rng([sim.seed, 8])
        shares = np.stack(np.meshgrid(*((np.arange(side) + 0.5) / side for side in _SIZE)), axis=-1)
        ground = camera.to_ground(shares * camera.lens.size - 0.5)
        self._is_ground = np.linalg.norm(ground, axis=-1) < 20
        self._ground = np.where(self._is_ground[..., None], ground, 0).astype(np.float32)
        self._softness = np.abs(np.gradient(self._ground[..., 1], axis=1)) / layout.spacing_m + np.float32(0.05)
        lean, aside_m = self._rng.normal(0, (_LEAN_RAD, _ASIDE_M))
        self._ground[..., 1] += lean * (self._ground[..., 0] - _LEANS_ABOUT_M) + aside_m
        self._ground[..., 0] += self._rng.normal(0, _FALSE_SLANT) * self._ground[..., 1]
        faults = [noise(self._rng, 256, 40) * size for size in (_RAGGED_M, _WOBBLE_M, _FADED)]
        self._faults = Tiling(cv2.merge(faults), 40.0)
        self._straight_on = (camera.to_pixels(np.array([100.0, 0])) * _SIZE / camera.lens.size).tolist()
        self._rows_per_deg = math.radians(camera.lens.fy) * _SIZE[1] / camera.lens.height

    def mask(self, truth: Pose) -> Pixels:
        cos, sin = math.cos(truth.yaw_rad), math.sin(truth.yaw_rad)
        world = cv2.transform(self._ground, np.array([[cos, -sin, truth.x_m], [sin, cos, truth.y_m]]))
        faults = self._faults.at(world)
        world += faults[..., :2]
        across, shown = self._layout.across(world), self._layout.planted(world)
        shown &= (across > self._layout.roads[0] - 0.5) & (across < self._layout.roads[1] + 0.5)
        if plot := self._layout.plot:
            past_m = plot.past_ends_m(world)
            across, shown = np.where(shown, across, past_m / self._layout.spacing_m), shown | (past_m > 1)
        road = np.clip((_ROAD_SHARE / 2 - np.abs(across - np.round(across))) / self._softness + 0.5, 0, 1)
        road *= np.clip(1.15 + faults[..., 2], 0, 1) * (shown & self._is_ground) * (self._rng.uniform() > _LOST_SHARE)
        roll_deg, pitch_deg = self._rng.normal(0, self._shake_deg * math.sqrt(abs(truth.speed_m_s)), 2)
        shaken = cv2.getRotationMatrix2D(self._straight_on, roll_deg, 1)
        shaken[1, 2] += pitch_deg * self._rows_per_deg
        return cv2.warpAffine((road * 255).astype(np.uint8), shaken, _SIZE, borderMode=cv2.BORDER_REPLICATE)
