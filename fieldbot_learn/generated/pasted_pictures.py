"""Composed training pictures of upright things: cut-outs on other photos."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from fieldbot_core.values import Floats, Pixels
from fieldbot_learn.datasets import IGNORED, BoxSample
from fieldbot_perception.suppression import areas, intersections
from fieldbot_sim import scraps
from fieldbot_sim.scraps import one_of

SIDE = 416


def pasted_picture(
    rng: np.random.Generator, backgrounds: Sequence[BoxSample], cutouts: Sequence[Sequence[Pixels]]
) -> tuple[Pixels, Floats]:
    """A picture, and rows of corners and class. `cutouts` has a list for each class."""
    sample = backgrounds[int(rng.integers(len(backgrounds)))]
    pixels = sample.read()
    scale = SIDE / max(pixels.shape)
    canvas = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    rows = np.column_stack([sample.corners * scale, sample.class_ids])
    for _ in range(rng.integers(0, 3)):
        rows = stand(rng, canvas, rows, photo_patch(rng, backgrounds), None, (0.1, 0.7))
    for _ in range(rng.integers(0, 4)):
        class_id = int(rng.choice([class_id for class_id, sprites in enumerate(cutouts) if sprites]))
        sprite = scraps.recoloured(rng, one_of(rng, cutouts[class_id]))
        rows = stand(rng, canvas, rows, np.ascontiguousarray(sprite[:, :: rng.choice([-1, 1])]), class_id, (0.3, 0.95))
    return canvas, rows


def photo_patch(rng: np.random.Generator, photos: Sequence[BoxSample]) -> Pixels:
    """A scrap of some photo without objects, so that being pasted is no cue."""
    empty = [sample for sample in photos if not len(sample.corners)]
    photo = empty[int(rng.integers(len(empty)))].read()
    side = int(min(photo.shape[:2]) * rng.uniform(0.2, 0.8))
    top, left = (rng.integers(0, extent - side + 1) for extent in photo.shape[:2])
    texture = cv2.resize(photo[top : top + side, left : left + side], (scraps.SIDE,) * 2, interpolation=cv2.INTER_AREA)
    return scraps.sprite_of(texture * rng.lognormal(-0.2, 0.35, 3), scraps.blob(rng, 0.25, int(rng.integers(4, 14))))


def stand(
    rng: np.random.Generator,
    canvas: Pixels,
    rows: Floats,
    sprite: Pixels,
    class_id: int | None,
    heights: tuple[float, float],
    crop: Pixels | None = None,
) -> Floats:
    """Pastes the sprite unless it would hide an object, and returns the rows with its own.

    `crop` is a layer of plants, which may hide anything from the feet to all but the head and shoulders.
    """
    size = np.array(canvas.shape[1::-1])
    length_px = size[1] * math.exp(rng.uniform(*np.log(heights)))
    sprite = scraps.turned(sprite, length_px, rng.normal(0, 0.05))
    x, y = (size * rng.uniform((0, 0.15), (1, 0.9)) - len(sprite) / 2).astype(int).tolist()
    whole = scraps.extent(sprite)[None] + (x, y, x, y)
    box = np.clip(whole, 0, np.tile(size, 2))
    hidden = intersections(box, rows[:, :4])[0] > 0.3 * areas(rows[:, :4])
    if areas(box)[0] < 0.45 * areas(whole)[0] or (hidden & (rows[:, 4] != IGNORED)).any():
        return rows
    if crop is not None:
        knees = box[0, 3] - rng.uniform(0.2, 0.75) * (box[0, 3] - box[0, 1])
        cover = crop[..., 3] * (np.arange(size[1]) > knees)[:, None]
        back = np.array([[1.0, 0, -x], [0, 1, -y]])
        sprite[..., 3] = np.minimum(sprite[..., 3], 255 - cv2.warpAffine(cover, back, sprite.shape[1::-1]))
        box = np.clip(scraps.extent(sprite)[None] + (x, y, x, y), 0, np.tile(size, 2))
    scraps.paste(canvas, sprite, x, y, rng.uniform(0, 0.2))
    return rows if class_id is None else np.vstack([rows, [*box[0], class_id]])
