"""Leaves and stones, which a detector that has seen only bare soil takes for film."""

import math
from collections.abc import Iterable

import cv2
import numpy as np

from fieldbot_core.values import Floats, Pixels
from fieldbot_learn.datasets import BoxSample
from fieldbot_learn.generated.cutouts import cut_patches
from fieldbot_sim.looks import colour
from fieldbot_sim.scraps import SIDE, blob, sprite_of
from fieldbot_sim.soil import noise


def greenness(photo: Floats) -> Floats:
    blue, green, red = cv2.split(photo.astype(np.float32))
    return np.asarray((2 * green - blue - red) / (blue + green + red + 30))


def field_cutouts(photos: Iterable[Pixels]) -> list[Pixels]:
    """Real plants and pale stones, found by their colour in photos of crop rows."""
    sprites = []
    for photo in photos:
        smooth = cv2.GaussianBlur(photo.astype(np.float32), (0, 0), 1.2)
        brightness, plants = smooth.sum(axis=2), greenness(smooth) > 0.07
        for found in (plants, ~plants & (brightness > np.percentile(brightness, 90))):
            mask = cv2.morphologyEx(found.astype(np.uint8), cv2.MORPH_OPEN, np.ones((4, 4), np.uint8))
            sprites += [sprite for sprite in cut_patches(photo, mask) if max(sprite.shape) < photo.shape[0] * 0.6]
    return sprites


def clear_ground(samples: Iterable[BoxSample]) -> list[Pixels]:
    """From each photo that has one, a large square without a labelled object: real gravel, grass and dead leaves."""
    squares = []
    for sample in samples:
        photo = sample.read()
        free = np.pad(np.ones(photo.shape[:2], np.uint8), 1)
        for x1, y1, x2, y2 in np.maximum(sample.corners + np.array([-4, -4, 6, 6]), 0).astype(int).tolist():
            free[y1:y2, x1:x2] = 0
        _, reach, _, (x, y) = cv2.minMaxLoc(cv2.distanceTransform(free, cv2.DIST_C, 3))
        if (half := int(reach) - 1) >= SIDE:
            squares.append(photo[y - 1 - half : y - 1 + half, x - 1 - half : x - 1 + half].copy())
    return squares


def leaf(rng: np.random.Generator) -> Pixels:
    """Broad or narrow, fresh, bleached or dead, with a midrib and veins."""
    along, across = np.mgrid[0 : 1 : SIDE * 1j, -0.5 : 0.5 : SIDE * 1j]
    across = np.abs(across + rng.normal(0, 0.25) * (along - 0.5) ** 2)
    half_width = rng.uniform(0.06, 0.4) * np.sin(math.pi * along ** rng.uniform(0.6, 1.1)) ** rng.uniform(0.5, 1)
    shape = across < half_width * (1 + rng.uniform(0, 0.12) * noise(rng, SIDE, 14))
    veins = (across < 0.012) + 0.6 * (np.cos((along - across) * rng.uniform(25, 50) + 0.5 * noise(rng, SIDE, 8)) > 0.94)
    base = colour(
        rng.uniform(65, 150) if rng.uniform() < 0.8 else rng.uniform(20, 60),
        rng.uniform(0.08, 0.6),
        rng.uniform(0.45, 0.95),
    )
    shade = (
        1 + rng.normal(0, 0.15) * veins + 0.07 * noise(rng, SIDE, 5) + rng.uniform(0.01, 0.06) * noise(rng, SIDE, 35)
    )
    return sprite_of(base * shade[..., None], shape)


def rock(rng: np.random.Generator, soil: Pixels) -> Pixels:
    """Angular, with flat faces and the grain of the soil photo."""
    grid = np.indices((SIDE, SIDE)).transpose(1, 2, 0)
    seeds = rng.uniform(15, SIDE - 15, (int(rng.integers(2, 6)), 2))
    faces = rng.uniform(0.65, 1.15, len(seeds))[np.linalg.norm(grid[:, :, None] - seeds, axis=-1).argmin(axis=-1)]
    grain = cv2.cvtColor(soil[:SIDE, :SIDE], cv2.COLOR_BGR2GRAY) / max(soil[:SIDE, :SIDE].mean(), 1)
    shade = cv2.blur(faces, (5, 5)) * (1 + rng.uniform(0.15, 0.4) * (grain - 1) + 0.05 * noise(rng, SIDE, 60))
    base = colour(rng.uniform(10, 45), rng.uniform(0, 0.3), rng.uniform(0.45, 0.9))
    return sprite_of(base * shade[..., None], blob(rng, ragged=0.1, corners=int(rng.integers(5, 9))))
