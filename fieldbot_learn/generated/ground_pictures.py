"""A user's own ground, as its camera saw it, with generated things laid on it."""

from collections.abc import Sequence

import cv2
import numpy as np

from fieldbot_core.values import Floats, Pixels
from fieldbot_learn.generated.clutter import leaf, rock
from fieldbot_learn.generated.film_pictures import SIDE, lay, lay_film
from fieldbot_sim.looks import colour
from fieldbot_sim.materials import Materials
from fieldbot_sim.scraps import one_of, torn_film

_SCRAPS, _LOOK_ALIKES = 10, 12


def ground_picture(rng: np.random.Generator, materials: Materials) -> tuple[Pixels, Floats]:
    """A picture and the corners of its scraps: plain ones, printed ones, or none but leaves and stones."""
    canvas = np.rot90(at_usual_size(one_of(rng, materials.soils)), int(rng.integers(4))).copy()
    kind, shadow = rng.uniform(), rng.uniform(0, 0.5)
    if kind < 0.35:
        for _ in range(_LOOK_ALIKES):
            lay(rng, canvas, _look_alike(rng, materials.clutter, canvas), (20, 130), shadow, np.empty((0, 4)))
        return canvas, np.empty((0, 4))
    printed = [_printed_film(rng) for _ in range(_SCRAPS)] if kind < 0.85 else []
    return canvas, lay_film(rng, canvas, printed, _SCRAPS, shadow)


def at_usual_size(ground: Pixels) -> Pixels:
    """A copy at the scale for which the scraps' sizes are meant."""
    scale = SIDE / max(ground.shape)
    return cv2.resize(ground, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def _look_alike(rng: np.random.Generator, clutter: Sequence[Pixels], canvas: Pixels) -> Pixels:
    """Most often one of the ground's own plants or stones, bleached: a short recording shows few that are."""
    if not clutter or rng.uniform() < 0.35:
        return leaf(rng) if rng.uniform() < 0.5 else rock(rng, canvas)
    sprite = one_of(rng, clutter).copy()
    grey, share = sprite[..., :3].mean(axis=2, keepdims=True), rng.uniform(0.3, 1)
    pale = grey * rng.uniform(160, 230) / max(grey.mean(), 1)
    sprite[..., :3] = np.clip((1 - share) * sprite[..., :3] + share * pale, 0, 255)
    return sprite


def _printed_film(rng: np.random.Generator) -> Pixels:
    """Like a bag or a wrapper. Mulch film comes in colours too, and plain scraps alone keep too little of a model."""

    def ink() -> list[float]:
        return list(colour(rng.uniform(0, 360), rng.uniform(), rng.uniform(0.3, 1)).tolist())

    sprite = torn_film(rng)
    sheet = np.full((*sprite.shape[:2], 3), ink(), np.uint8)
    for x, y in rng.integers(0, sprite.shape[1::-1], (int(rng.integers(0, 7)), 2)).tolist():
        if rng.uniform() < 0.5:
            cv2.ellipse(sheet, (x, y), rng.integers(4, 40, 2).tolist(), rng.uniform(0, 180), 0, 360, ink(), -1)
        else:
            word, pen = "".join(map(chr, rng.integers(ord("A"), ord("Z"), 6))), int(rng.integers(1, 4))
            cv2.putText(sheet, word, (x - 30, y), cv2.FONT_HERSHEY_SIMPLEX, rng.uniform(0.3, 1.2), ink(), pen)
    creases = (sprite[..., :3] - sprite[..., :3].mean()) * rng.uniform(0.4, 1.2)
    return np.dstack([np.clip(sheet + creases, 0, 255), (sprite[..., 3] > 30) * 255]).astype(np.uint8)
