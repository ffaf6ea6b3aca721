"""Drawn people, as BGRA sprites, for when no real cut-outs are at hand."""

import cv2
import numpy as np

from fieldbot_core.values import Floats, Pixels
from fieldbot_sim.looks import colour
from fieldbot_sim.scraps import sprite_of
from fieldbot_sim.soil import noise

_SIDE, _PX_PER_M = 256, 128


def figure(rng: np.random.Generator, crouching: bool) -> Pixels:
    canvas = np.zeros((_SIDE, _SIDE, 4), np.float32)
    shirt, trousers, hair = (
        colour(rng.uniform(0, 360), rng.uniform(0, most), rng.uniform(0.1, most)) for most in (0.9, 0.6, 0.4)
    )
    skin = colour(rng.uniform(15, 30), rng.uniform(0.3, 0.55), rng.uniform(0.35, 0.95))
    hip = np.array([0, 0.38 if crouching else 0.9])
    neck = hip + 0.55 * _direction(rng.normal(0.3, 0.15) if crouching else rng.normal(0, 0.06))

    def limb(start: Floats, end: Floats, width_m: float, bgr: Floats) -> None:
        ends = np.round(np.array([start, end]) * (1, -1) * _PX_PER_M + (_SIDE / 2, _SIDE - 12)).astype(int).tolist()
        cv2.line(canvas, ends[0], ends[1], [*bgr.tolist(), 1], round(width_m * _PX_PER_M))

    for side in (np.array([-0.08, 0]), np.array([0.08, 0])):
        foot = side * rng.uniform(1, 3) + (0, 0.04)
        knee = (hip + foot) / 2 + side + ((0.2, 0.22) if crouching else (rng.normal(0, 0.03), 0))
        limb(hip + side, knee, 0.17, trousers)
        limb(knee, foot, 0.12, trousers * 0.9)
        limb(foot, foot + side, 0.08, hair)
    for side in (np.array([-0.08, 0]), np.array([0.08, 0])):
        limb(hip + side * 0.9 + (0, 0.08), neck + side - (0, 0.12), 0.21, shirt)
        shoulder = neck + side * 2.4 - (0, 0.08)
        elbow = shoulder - 0.3 * _direction(-side[0] * rng.uniform(1, 6))
        limb(shoulder, elbow, 0.1, shirt * 0.85)
        limb(elbow, elbow - 0.3 * _direction(rng.normal(0, 0.6)), 0.07, skin)
    limb(neck + np.array([0, 0.17]), neck + np.array([0, 0.19]), 0.18, hair)
    limb(neck + np.array([0, 0.09]), neck + np.array([0, 0.13]), 0.15, skin)
    shade = 1 + 0.1 * noise(rng, _SIDE, 12) + 0.06 * noise(rng, _SIDE, 50)
    return sprite_of(canvas[..., :3] * shade[..., None], canvas[..., 3])


def _direction(from_upright_rad: float) -> Floats:
    return np.array([np.sin(from_upright_rad), np.cos(from_upright_rad)])
