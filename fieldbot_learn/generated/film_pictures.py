"""Composed training pictures for the film detector: scraps and look-alikes on soil, seen from above."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from fieldbot_core.camera import Camera, mount_matrix
from fieldbot_core.lens import Lens
from fieldbot_core.poses import Pose
from fieldbot_core.settings import Mount
from fieldbot_core.values import Floats, Pixels
from fieldbot_learn.generated.clutter import leaf, rock
from fieldbot_perception.suppression import areas, intersections
from fieldbot_sim import scraps
from fieldbot_sim.field import Layout
from fieldbot_sim.looks import random_look
from fieldbot_sim.materials import Materials, look_alike
from fieldbot_sim.renderer import Renderer
from fieldbot_sim.scraps import one_of

SIDE = 416


def film_picture(rng: np.random.Generator, materials: Materials) -> tuple[Pixels, Floats]:
    """A picture and the corners of its scraps."""
    canvas = _soil_photo(rng, materials.soils) if materials.soils and rng.uniform() < 0.85 else _rendered_ground(rng)
    shadow = rng.uniform(0, 0.5)
    for _ in range(rng.integers(0, 9)):
        lay(rng, canvas, look_alike(rng, materials, canvas), (10, 70), shadow, np.empty((0, 4)))
    for _ in range(rng.integers(3, 16) if materials.clutter else 0):
        lay(rng, canvas, *_clutter(rng, materials, canvas), shadow, np.empty((0, 4)))
    boxes = lay_film(rng, canvas, materials.film, int(rng.integers(0, 14)), shadow)
    for _ in range(rng.integers(0, 4)):
        lay(rng, canvas, scraps.straw(rng), (30, 90), shadow, np.empty((0, 4)))
    return canvas, boxes


def lay_film(rng: np.random.Generator, canvas: Pixels, cutouts: Sequence[Pixels], count: int, shadow: float) -> Floats:
    """Up to that many scraps, real and generated. Returns their corners."""
    boxes = np.empty((0, 4))
    for _ in range(count):
        real = cutouts and rng.uniform() < 0.65
        sprite = scraps.varied(rng, one_of(rng, cutouts)) if real else scraps.torn_film(rng)
        boxes = np.vstack([boxes, lay(rng, canvas, sprite, (16, 170 if rng.uniform() < 0.3 else 70), shadow, boxes)])
    return boxes


def _clutter(rng: np.random.Generator, materials: Materials, soil: Pixels) -> tuple[Pixels, tuple[int, int]]:
    """A sprite and the lengths that it may have."""
    kind = rng.uniform()
    if kind < 0.2 and materials.lint:
        return one_of(rng, materials.lint), (12, 55)
    if kind < 0.6:
        return scraps.varied(rng, one_of(rng, materials.clutter)), (20, 200)
    return leaf(rng) if kind < 0.8 else rock(rng, soil), (20, 130)


def lay(
    rng: np.random.Generator, canvas: Pixels, sprite: Pixels, lengths: tuple[int, int], shadow: float, taken: Floats
) -> Floats:
    """Pastes the sprite somewhere, unless it would hide a box that is `taken`. Returns its box, or no row."""
    sprite = scraps.turned(sprite, math.exp(rng.uniform(*np.log(lengths))), rng.uniform(0, math.tau))
    size = canvas.shape[1::-1]
    x, y = (rng.integers(0, size) - len(sprite) // 2).tolist()
    box = np.clip(scraps.extent(sprite)[None] + (x, y, x, y), 0, size * 2)
    if areas(box)[0] < 30 or (intersections(box, taken) > 0.15 * np.minimum(areas(box), areas(taken))).any():
        return np.empty((0, 4))
    scraps.paste(canvas, sprite, x, y, shadow)
    return np.asarray(box)


def _soil_photo(rng: np.random.Generator, soils: Sequence[Pixels]) -> Pixels:
    photo = one_of(rng, soils)
    shortest = min(photo.shape[:2])
    side = int(rng.uniform(min(220, shortest), shortest))
    top, left = (rng.integers(0, extent - side + 1) for extent in photo.shape[:2])
    crop = np.rot90(photo[top : top + side, left : left + side], int(rng.integers(4)))
    crop = cv2.resize(np.ascontiguousarray(crop), (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    tint = (random_look(rng, "bare", 1).soil_bgr / cv2.mean(crop)[:3]) ** rng.uniform()
    return np.asarray(np.clip(crop * tint, 0, 255), np.uint8)


def _rendered_ground(rng: np.random.Generator) -> Pixels:
    look = random_look(rng, str(rng.choice(["stubble", "stubble", "seedlings", "bare"])), 0.76)
    mount = Mount(height_m=rng.uniform(0.8, 1.3), pitch_deg=90, yaw_deg=rng.uniform(0, 360))
    camera = Camera(Lens.from_field_of_view((SIDE, SIDE), 70), mount_matrix(mount))
    return Renderer(camera, Layout(0.76), look, int(rng.integers(2**31, 2**32))).render(Pose(0, 0, rng.uniform()))
