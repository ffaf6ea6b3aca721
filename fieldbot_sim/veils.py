"""What gets between a camera and the field: mud, glare, dust, and the machine's own shadow."""

import cv2
import numpy as np

from fieldbot_core.flaw_settings import FlawSettings
from fieldbot_core.values import Floats, Pixels
from fieldbot_sim.soil import noise

_DUST_BGR = (150, 175, 195)


class Veils:
    def __init__(self, flaw: FlawSettings, size: tuple[int, int], seed: int) -> None:
        rng = np.random.default_rng([seed, 8])
        blots = cv2.resize(noise(rng, 64, 6), size)[..., None]
        x, y = np.meshgrid(np.linspace(0, 1, size[0]), np.linspace(0, 1, size[1]))
        from_side = {"left": x, "right": 1 - x, "top": y, "bottom": 1 - y}[flaw.side][..., None] + 0.02 * blots

        def over(share: float, edge: float) -> Floats:
            return np.asarray(np.clip((share - from_side) / edge + 0.5, 0, 1) if 0 < share < 1 else share + 0 * blots)

        mud_bgr = np.array([45, 65, 85]) * rng.uniform(0.6, 1.6) * (1 + 0.15 * blots)
        self._gain, self._added = 1 - 0.55 * over(flaw.shadow_share, 0.005), np.zeros(3)
        layers = (flaw.dust, _DUST_BGR), (over(flaw.glare_share, 0.1), 255), (over(flaw.mud_share, 0.04), mud_bgr)
        for cover, bgr in layers:
            self._gain, self._added = self._gain * (1 - cover), self._added * (1 - cover) + np.multiply(cover, bgr)

    def __call__(self, pixels: Pixels) -> Pixels:
        return np.asarray(pixels * self._gain + self._added, np.uint8)
