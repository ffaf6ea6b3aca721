"""Things that lie on the soil, as BGRA sprites: film, and what might be taken for it."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from fieldbot_core.values import Floats, Pixels
from fieldbot_sim.soil import noise

SIDE = 128


def one_of(rng: np.random.Generator, pictures: Sequence[Pixels]) -> Pixels:
    return pictures[int(rng.integers(len(pictures)))]


def torn_film(rng: np.random.Generator) -> Pixels:
    """Clear, white or black; crumpled and soiled; sometimes a strip, sometimes half buried."""
    shape = _strip(rng) if rng.uniform() < 0.25 else blob(rng, ragged=0.3, corners=int(rng.integers(6, 22)))
    stretch = int(rng.integers(1, 4))
    creases = np.abs(noise(rng, SIDE, 6)) + 0.6 * np.abs(
        cv2.resize(noise(rng, SIDE, 16)[: SIDE // stretch], (SIDE, SIDE))
    )
    relief: Floats = cv2.Sobel(creases, cv2.CV_32F, 1, 0)
    relief /= relief.std()
    glints = np.clip(relief - rng.uniform(0.9, 1.8), 0, 1)
    grey, opacity = [((185, 235), (0.35, 0.7)), ((190, 245), (0.85, 1)), ((15, 50), (0.92, 1))][
        rng.choice(3, p=(0.4, 0.35, 0.25))
    ]
    shade = rng.uniform(*grey) * (1 + relief * rng.uniform(0.05, 0.16)) + glints * rng.uniform(50, 150)
    dirt = np.clip(noise(rng, SIDE, 9) + 0.7 * noise(rng, SIDE, 50), 0, 2) * rng.uniform(0, 0.3)
    alpha = shape * np.clip(rng.uniform(*opacity) + 0.4 * glints + 0.06 * relief - dirt, 0.15, 1)
    if rng.uniform() < 0.3:
        alpha *= np.clip(np.linspace(7, -2.5, SIDE)[:, None] + noise(rng, SIDE, 20), 0, 1)
    return sprite_of(shade[..., None] * rng.normal((1.02, 1, 0.98), 0.02), alpha)


def stone(rng: np.random.Generator, soil: Pixels) -> Pixels:
    """A stone or clod, lighter or darker than the soil that gives it its grain."""
    shape = blob(rng, ragged=0.1, corners=12)
    dome = cv2.Sobel(cv2.GaussianBlur(shape, (0, 0), 12), cv2.CV_32F, 1, 0)
    grain = cv2.resize(soil[:SIDE, :SIDE], (SIDE, SIDE)) * 0.4 + np.array(cv2.mean(soil)[:3]) * 0.6
    return sprite_of(grain * rng.uniform(0.6, 1.45) * (1 + 1.3 * dome[..., None]), shape)


def lint_tuft(rng: np.random.Generator) -> Pixels:
    lobes = np.zeros((SIDE, SIDE), np.float32)
    for x, y, radius in rng.integers((42, 42, 12), (86, 86, 28), (5, 3)).tolist():
        cv2.circle(lobes, (x, y), radius, (1,), -1)
    soft = cv2.GaussianBlur(lobes, (0, 0), 6)
    shade = rng.uniform(190, 245) * (0.75 + 0.25 * soft + 0.035 * noise(rng, SIDE, 9))
    return sprite_of(
        shade[..., None] * (0.93, 0.98, 1), np.clip(soft * 2.5 - 0.6 + 0.3 * soft * noise(rng, SIDE, 60), 0, 1)
    )


def straw(rng: np.random.Generator) -> Pixels:
    alpha = np.zeros((SIDE, SIDE), np.float32)
    for x1, y1, x2, y2 in rng.integers(4, SIDE - 4, (int(rng.integers(1, 7)), 4)).tolist():
        cv2.line(alpha, (x1, y1), (x2, y2), (1,), int(rng.integers(2, 6)))
    colour = np.array([145, 190, 215]) * rng.uniform(0.3, 1.15)
    return sprite_of(colour * (1 + 0.1 * noise(rng, SIDE, 30)[..., None]), alpha)


def varied(rng: np.random.Generator, sprite: Pixels) -> Pixels:
    """Another of its kind: stretched, faded, lighter or darker, and now and then torn or folded to a sliver."""
    height, width = sprite.shape[:2]
    size = np.array([width, height]) * SIDE / max(width, height) * rng.lognormal(0, 0.25, 2)
    sprite = cv2.resize(sprite, np.maximum(size, 8).astype(int).tolist(), interpolation=cv2.INTER_AREA)
    if rng.uniform() < 0.3:
        shape = cv2.resize(_strip(rng) if rng.uniform() < 0.4 else blob(rng, 0.3, 9), sprite.shape[1::-1])
        if (torn := sprite[..., 3] * shape).sum() > 400 * 255:
            sprite[..., 3] = torn
    return recoloured(rng, sprite)


def recoloured(rng: np.random.Generator, sprite: Pixels) -> Pixels:
    bgr = sprite[..., :3].astype(np.float32) / 255
    grey = bgr.mean(axis=2, keepdims=True)
    bgr = np.clip(grey + (bgr - grey) * rng.uniform(0.35, 1.2), 0, 1) ** rng.lognormal(-0.1, 0.25)
    return sprite_of(bgr * 255 * rng.lognormal(0, 0.04, 3), sprite[..., 3] / 255)


def turned(sprite: Pixels, length_px: float, angle_rad: float) -> Pixels:
    """The sprite with its long side at that length, turned, in a square that holds it."""
    scale = length_px / max(sprite.shape[:2])
    size = (max(2, round(sprite.shape[1] * scale)), max(2, round(sprite.shape[0] * scale)))
    small = cv2.resize(sprite, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
    small = cv2.copyMakeBorder(small, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
    small[[0, -1], :, 3] = small[:, [0, -1], 3] = 0
    side = math.ceil(math.hypot(*size)) + 6
    centre = (np.array(small.shape[1::-1]) - 1) / 2
    matrix = cv2.getRotationMatrix2D(centre.tolist(), math.degrees(angle_rad), 1)
    matrix[:, 2] += (side - 1) / 2 - centre
    return cv2.warpAffine(small, matrix, (side, side), borderMode=cv2.BORDER_REPLICATE)


def extent(sprite: Pixels) -> Floats:
    """The corners of the sprite's visible part."""
    x, y, width, height = cv2.boundingRect((sprite[..., 3] > 0.25 * sprite[..., 3].max()).astype(np.uint8))
    return np.array([x, y, x + width, y + height], float)


def paste(canvas: Pixels, sprite: Pixels, x: int, y: int, shadow: float) -> None:
    """Lays the sprite's top-left corner at x, y. Everything is pasted by this, so that an edge is no cue."""
    left, top = max(x, 0), max(y, 0)
    right, bottom = min(x + sprite.shape[1], canvas.shape[1]), min(y + sprite.shape[0], canvas.shape[0])
    if left >= right or top >= bottom:
        return
    window = np.s_[top - y : bottom - y, left - x : right - x]
    alpha = cv2.GaussianBlur(sprite[..., 3].astype(np.float32) / 255, (3, 3), 0.6)
    shade = 1 - shadow * cv2.blur(np.roll(alpha, (2, 2), (0, 1)), (3, 3)) ** 2
    under, cover = canvas[top:bottom, left:right], alpha[window][..., None]
    under[:] = under * shade[window][..., None] * (1 - cover) + sprite[window][..., :3] * cover


def paste_between(canvas: Pixels, sprite: Pixels, corners: Floats, shadow: float) -> None:
    """In perspective, with the sprite's corners on those pixels, clockwise from its top left."""
    origin = np.floor(corners.min(axis=0)).astype(int) - 1
    size = (np.ceil(corners.max(axis=0)).astype(int) - origin + 2).tolist()
    source = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * sprite.shape[1::-1] - 0.5
    matrix = cv2.getPerspectiveTransform(source.astype(np.float32), (corners - origin).astype(np.float32))
    paste(canvas, cv2.warpPerspective(sprite, matrix, size), origin[0], origin[1], shadow)


def blob(rng: np.random.Generator, ragged: float, corners: int) -> Floats:
    bearings = (np.arange(corners) + rng.uniform(-0.45, 0.45, corners)) * math.tau / corners
    radii = np.clip(rng.normal(0.75, ragged * 0.7, corners), 0.2, 1) * (SIDE / 2 - 3)
    points = np.column_stack([np.cos(bearings) * rng.uniform(0.45, 1), np.sin(bearings)]) * radii[:, None]
    return _filled(rng, points + SIDE / 2, ragged)


def _strip(rng: np.random.Generator) -> Floats:
    along = np.linspace(4, SIDE - 4, 9)
    middle = SIDE / 2 + np.cumsum(rng.normal(0, 4, 9))
    half = rng.uniform(3, 11) * rng.uniform(0.5, 1.4, 9)
    return _filled(
        rng, np.vstack([np.column_stack([middle - half, along]), np.column_stack([middle + half, along])[::-1]]), 0.2
    )


def _filled(rng: np.random.Generator, outline: Floats, ragged: float) -> Floats:
    shape = cv2.blur(cv2.fillPoly(np.zeros((SIDE, SIDE), np.float32), [outline.astype(np.int32)], (1,)), (5, 5))
    return np.asarray(shape * (1 + ragged * noise(rng, SIDE, 30)) > 0.4, np.float32)


def sprite_of(bgr: Floats, alpha: Floats) -> Pixels:
    sprite: Pixels = np.clip(np.dstack([bgr, alpha * 255]), 0, 255).astype(np.uint8)
    x1, y1, x2, y2 = extent(sprite).astype(int)
    return sprite[y1:y2, x1:x2] if x2 > x1 else sprite
