"""Composed training pictures for the film detector: scraps and look-alikes on soil, seen from above."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from fieldbot_core.camera import Camera, mount_matrix
from fieldbot_core.lens import Lens
from fieldbot_core.poses import Pose
from fieldbot_core.settings import Mount
from fieldbot_core.values import Floats, Pixels
from fieldbot_perception.suppression import areas, intersections
from fieldbot_tools.sim import scraps
from fieldbot_tools.sim.clutter import leaf, rock
from fieldbot_tools.sim.field import Layout
from fieldbot_tools.sim.looks import random_look
from fieldbot_tools.sim.renderer import Renderer
from fieldbot_tools.sim.scraps import one_of


@dataclass(frozen=True)
class Materials:
    """Real photos to compose from. Where a list is empty, generated ones serve."""

    soils: Sequence[Pixels] = ()
    film: Sequence[Pixels] = ()
    lint: Sequence[Pixels] = ()
    clutter: Sequence[Pixels] = ()
    """Plants and stones. With any of these, the pictures also get generated leaves and rocks, and more lint."""


def film_picture(rng: np.random.Generator, materials: Materials, side: int = 416) -> tuple[Pixels, Floats]:
    """A square picture and the corners of its scraps. In some, stalks and plants stand over what lies there."""
    soil = _soil_photo(rng, materials.soils, side) if materials.soils and rng.uniform() < 0.9 else None
    if soil is not None and rng.uniform() < 0.8:
        return soil, _strew(rng, materials, soil)
    look = random_look(rng, str(rng.choice(["stubble", "stubble", "seedlings"])), 0.76)
    mount = Mount(height_m=rng.uniform(0.8, 1.3), pitch_deg=90, yaw_deg=rng.uniform(0, 360))
    camera = Camera(Lens.from_field_of_view((side, side), 70), mount_matrix(mount))
    tile = None if soil is None else cv2.copyMakeBorder(soil, 0, side, 0, side, cv2.BORDER_REFLECT)
    renderer, boxes = Renderer(camera, Layout(0.76), look, int(rng.integers(2**31, 2**32)), tile), []
    picture = renderer.render(Pose(0, 0, rng.uniform()), lambda canvas: boxes.append(_strew(rng, materials, canvas)))
    return picture, boxes[0]


def _strew(rng: np.random.Generator, materials: Materials, canvas: Pixels) -> Floats:
    """Returns the corners of the scraps."""
    shadow = rng.uniform(0, 0.5)
    for _ in range(rng.integers(0, 9)):
        _lay(rng, canvas, look_alike(rng, materials, canvas), (10, 70), shadow, np.empty((0, 4)))
    for _ in range(rng.integers(3, 20) if materials.clutter else 0):
        _lay(rng, canvas, *_clutter(rng, materials, canvas), shadow, np.empty((0, 4)))
    boxes = np.empty((0, 4))
    for _ in range(rng.integers(0, 18)):
        real = materials.film and rng.uniform() < 0.65
        sprite = scraps.varied(rng, one_of(rng, materials.film)) if real else scraps.torn_film(rng)
        boxes = np.vstack([boxes, _lay(rng, canvas, sprite, (18, 170 if rng.uniform() < 0.3 else 80), shadow, boxes)])
    for _ in range(rng.integers(0, 4)):
        _lay(rng, canvas, scraps.straw(rng), (30, 90), shadow, np.empty((0, 4)))
    return boxes


def look_alike(rng: np.random.Generator, materials: Materials, soil: Pixels) -> Pixels:
    """Lint, or a stone."""
    if rng.uniform() < 0.45:
        return scraps.stone(rng, soil)
    return one_of(rng, materials.lint) if materials.lint and rng.uniform() < 0.65 else scraps.lint_tuft(rng)


def _clutter(rng: np.random.Generator, materials: Materials, soil: Pixels) -> tuple[Pixels, tuple[int, int]]:
    """A sprite and the lengths that it may have."""
    kind = rng.uniform()
    if kind < 0.25 and materials.lint:
        return one_of(rng, materials.lint), (12, 55)
    if kind < 0.6:
        sprite = one_of(rng, materials.clutter)
        return scraps.recoloured(rng, sprite), (20, 2 * max(sprite.shape))
    return leaf(rng) if kind < 0.8 else rock(rng, soil), (20, 130)


def _lay(
    rng: np.random.Generator, canvas: Pixels, sprite: Pixels, lengths: tuple[int, int], shadow: float, taken: Floats
) -> Floats:
    """Pastes the sprite somewhere, unless it would hide a box that is `taken`. Returns its box, or no row."""
    sprite = scraps.turned(sprite, math.exp(rng.uniform(*np.log(lengths))), rng.uniform(0, math.tau))
    x, y = (rng.integers(0, len(canvas), 2) - len(sprite) // 2).tolist()
    box = np.clip(scraps.extent(sprite)[None] + (x, y, x, y), 0, len(canvas))
    if areas(box)[0] < 30 or (intersections(box, taken) > 0.15 * np.minimum(areas(box), areas(taken))).any():
        return np.empty((0, 4))
    scraps.paste(canvas, sprite, x, y, shadow)
    return np.asarray(box)


def _soil_photo(rng: np.random.Generator, soils: Sequence[Pixels], side_px: int) -> Pixels:
    photo = one_of(rng, soils)
    shortest = min(photo.shape[:2])
    side = int(rng.uniform(min(220, shortest), shortest))
    top, left = (rng.integers(0, extent - side + 1) for extent in photo.shape[:2])
    crop = np.rot90(photo[top : top + side, left : left + side], int(rng.integers(4)))
    crop = cv2.resize(np.ascontiguousarray(crop), (side_px, side_px), interpolation=cv2.INTER_AREA)
    tint = (random_look(rng, "bare", 1).soil_bgr / cv2.mean(crop)[:3]) ** rng.uniform()
    return np.asarray(np.clip(crop * tint, 0, 255), np.uint8)
