"""Augmentation that leaves labels where they are: light, colour and the flaws of a cheap camera."""

import cv2
import numpy as np

from fieldbot_core.values import Pixels
from fieldbot_sim.flaws import motion_blur


def jitter_hsv(rng: np.random.Generator, pixels: Pixels, hue_deg: float, saturation: float, value: float) -> Pixels:
    levels = np.arange(256)
    table = np.stack(
        [
            np.round(levels + rng.uniform(-hue_deg, hue_deg) / 2) % 180,
            levels * rng.uniform(1 - saturation, 1 + saturation),
            levels * rng.uniform(1 - value, 1 + value),
        ],
        axis=-1,
    )
    hsv = cv2.LUT(cv2.cvtColor(pixels, cv2.COLOR_BGR2HSV), np.clip(table, 0, 255).astype(np.uint8)[None])
    return cv2.cvtColor(hsv, cv2.COLOR_HSV2BGR)


def vary_light(rng: np.random.Generator, pixels: Pixels) -> Pixels:
    """Colour, contrast, haze and a cast shadow; now and then no colour at all, for mono cameras."""
    pixels = jitter_hsv(rng, pixels, 14, 0.45, 0.3)
    haze = rng.uniform(0, 0.35) if rng.uniform() < 0.25 else 0.0
    curve = np.linspace(0, 1, 256)[:, None] ** rng.lognormal(0, 0.25) * rng.lognormal(0, 0.05, 3)
    pixels = cv2.LUT(pixels, np.clip((haze + (1 - haze) * curve) * 255, 0, 255).astype(np.uint8)[None])
    if rng.uniform() < 0.25:
        light = np.full(pixels.shape, 255, np.uint8)
        corners = rng.uniform(-0.3, 1.3, (4, 2)) * pixels.shape[1::-1]
        cv2.fillPoly(light, [corners.astype(np.int32)], (rng.uniform(80, 200),) * 3)
        pixels = cv2.multiply(pixels, cv2.blur(light, (5, 5)), scale=1 / 255)
    if rng.uniform() < 0.05:
        pixels = cv2.cvtColor(cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    return pixels


def vary_camera(rng: np.random.Generator, pixels: Pixels, max_blur_px: float) -> Pixels:
    if rng.uniform() < 0.3:
        pixels = motion_blur(pixels, rng.uniform(1, max_blur_px), rng.uniform(0, np.pi))
    if rng.uniform() < 0.15:
        most = int(rng.integers(3, 18))
        pixels = cv2.add(pixels, rng.integers(-most, most + 1, pixels.shape, np.int16), dtype=cv2.CV_8U)
    if rng.uniform() < 0.25:
        encoded = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(15, 80))])[1]
        pixels = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))
    return pixels
