"""Composed training pictures of upright things: people in fields, or any cut-outs on other photos."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from fieldbot_core.values import Floats, Pixels
from fieldbot_learn.datasets import IGNORED, BoxSample
from fieldbot_learn.generated.clutter import greenness
from fieldbot_learn.generated.road_pictures import road_picture
from fieldbot_perception.suppression import areas, intersections
from fieldbot_sim import scraps
from fieldbot_sim.figures import figure
from fieldbot_sim.scraps import one_of

SIDE = 416
Cutout = tuple[Pixels, int]
"""A sprite and its class."""


def pasted_picture(
    rng: np.random.Generator, backgrounds: Sequence[BoxSample], cutouts: Sequence[Sequence[Pixels]], in_field: bool
) -> tuple[Pixels, Floats]:
    """A picture, and rows of corners and class. `cutouts` has a list for each class; in a field the first is people."""
    canvas, rows = _background(rng, backgrounds, in_field)
    plants = _plants(canvas)
    for _ in range(rng.integers(0, 14) * (in_field and not len(rows))):
        _drop_scrap(rng, canvas, plants)
    for _ in range(rng.integers(0, 3)):
        rows = _stand(rng, canvas, rows, _patch(rng, backgrounds), None, (0.1, 0.7), None)
    for _ in range(rng.integers(0, 4)):
        sprite, class_id = _cutout(rng, cutouts, in_field)
        crop = plants if in_field and rng.uniform() < 0.5 else None
        rows = _stand(rng, canvas, rows, sprite, class_id, (0.14 if in_field else 0.3, 0.95), crop)
    return canvas, rows


def canopy_picture(rng: np.random.Generator, people: Sequence[Pixels]) -> tuple[Pixels, Floats]:
    """Tall crop, where a gap between leaves looks like someone half hidden. Someone stands in every other one."""
    canvas, rows = road_picture(rng, (), None, "canopy")[0], np.empty((0, 5))
    if rng.uniform() < 0.5:
        rows = _stand(rng, canvas, rows, *_cutout(rng, [people], True), (0.2, 0.95), _plants(canvas))
    return canvas, rows


def _background(rng: np.random.Generator, photos: Sequence[BoxSample], in_field: bool) -> tuple[Pixels, Floats]:
    if in_field and rng.uniform() < 0.6:
        return road_picture(rng, (), None)[0], np.empty((0, 5))
    sample = photos[int(rng.integers(len(photos)))]
    pixels = sample.read()
    scale = SIDE / max(pixels.shape)
    canvas = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return canvas, np.column_stack([sample.corners * scale, sample.class_ids])


def _cutout(rng: np.random.Generator, cutouts: Sequence[Sequence[Pixels]], in_field: bool) -> Cutout:
    if in_field and rng.uniform() < 0.1:
        return figure(rng, crouching=rng.uniform() < 0.35), 0
    present = [class_id for class_id, sprites in enumerate(cutouts) if sprites]
    class_id = present[0] if in_field and rng.uniform() < 0.7 else int(rng.choice(present))
    sprite = scraps.recoloured(rng, one_of(rng, cutouts[class_id]))
    return np.ascontiguousarray(sprite[:, :: rng.choice([-1, 1])]), class_id


def _patch(rng: np.random.Generator, photos: Sequence[BoxSample]) -> Pixels:
    """A scrap of some photo without objects, so that being pasted is no cue."""
    empty = [sample for sample in photos if not len(sample.corners)]
    photo = empty[int(rng.integers(len(empty)))].read()
    side = int(min(photo.shape[:2]) * rng.uniform(0.2, 0.8))
    top, left = (rng.integers(0, extent - side + 1) for extent in photo.shape[:2])
    texture = cv2.resize(photo[top : top + side, left : left + side], (scraps.SIDE,) * 2, interpolation=cv2.INTER_AREA)
    return scraps.sprite_of(texture * rng.lognormal(-0.2, 0.35, 3), scraps.blob(rng, 0.25, int(rng.integers(4, 14))))


def _drop_scrap(rng: np.random.Generator, canvas: Pixels, plants: Pixels) -> None:
    """Film or lint that lies flat on the ground, behind the plants. The machine is there to drive over it."""
    height, width = canvas.shape[:2]
    x, y = rng.uniform((0, 0.35), 1)
    sprite = scraps.torn_film(rng) if rng.uniform() < 0.8 else scraps.lint_tuft(rng)
    sprite = scraps.turned(sprite, y * width * rng.uniform(0.03, 0.17), rng.uniform(0, math.tau))
    sprite = cv2.resize(sprite, None, fx=1, fy=rng.uniform(0.35, 0.9), interpolation=cv2.INTER_AREA)
    scraps.paste(canvas, sprite, int(x * width - sprite.shape[1] / 2), int(y * height - len(sprite) / 2), 0.25)
    cv2.copyTo(plants[..., :3], plants[..., 3], canvas)


def _plants(canvas: Pixels) -> Pixels:
    """The picture's own green parts as a layer, to lay back over someone's legs."""
    return np.dstack([canvas, (greenness(cv2.blur(canvas, (3, 3))) > 0.06) * np.uint8(255)])


def _stand(
    rng: np.random.Generator,
    canvas: Pixels,
    rows: Floats,
    sprite: Pixels,
    class_id: int | None,
    heights: tuple[float, float],
    crop: Pixels | None,
) -> Floats:
    """Pastes the sprite unless it would hide an object, and returns the rows with its own."""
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
        knees = box[0, 3] - rng.uniform(0.2, 0.55) * (box[0, 3] - box[0, 1])
        cover = crop[..., 3] * (np.arange(size[1]) > knees)[:, None]
        back = np.array([[1.0, 0, -x], [0, 1, -y]])
        sprite[..., 3] = np.minimum(sprite[..., 3], 255 - cv2.warpAffine(cover, back, sprite.shape[1::-1]))
        box = np.clip(scraps.extent(sprite)[None] + (x, y, x, y), 0, np.tile(size, 2))
    scraps.paste(canvas, sprite, x, y, rng.uniform(0, 0.2))
    return rows if class_id is None else np.vstack([rows, [*box[0], class_id]])
