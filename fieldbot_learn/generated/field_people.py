"""Training pictures of people and things in fields, among the film and plants that must stop no machine."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from fieldbot_core.camera import Camera, mount_matrix
from fieldbot_core.lens import Lens
from fieldbot_core.poses import Pose
from fieldbot_core.settings import Mount
from fieldbot_core.values import Floats, Pixels
from fieldbot_learn.datasets import IGNORED, BoxSample
from fieldbot_learn.generated.clutter import greenness
from fieldbot_learn.generated.pasted_pictures import SIDE, photo_patch, stand
from fieldbot_learn.generated.solids import solid
from fieldbot_sim import scraps
from fieldbot_sim.field import Layout
from fieldbot_sim.figures import figure
from fieldbot_sim.looks import CROPS, Look, random_look
from fieldbot_sim.materials import Materials, look_alike
from fieldbot_sim.renderer import Renderer
from fieldbot_sim.scraps import one_of

_CROP_ODDS = (0.18, 0.3, 0.22, 0.12, 0.14, 0.04)
_LENGTHS_M = ((0.8, 1.9), (2.0, 4.5), (0.5, 1.8))
"""The longest side of a person, a vehicle, and anything else."""


@dataclass(frozen=True)
class FieldMaterials:
    photos: Sequence[BoxSample]
    """Real ground with nothing to find."""
    cutouts: Sequence[Sequence[Pixels]]
    """For each class; the first is people."""
    litter: Materials
    surfaces: Sequence[BoxSample] = ()
    """With these photos, half of what stands is a solid of no particular kind, in the last class."""


def field_picture(rng: np.random.Generator, materials: FieldMaterials) -> tuple[Pixels, Floats]:
    """A picture, and rows of corners and class."""
    return rendered_field(rng, materials) if rng.uniform() < 0.45 else _photographed_field(rng, materials)


def rendered_field(
    rng: np.random.Generator, materials: FieldMaterials, crop: str | None = None
) -> tuple[Pixels, Floats]:
    """Something stands in every other one, behind the nearer plants. Its box is that of what still shows."""
    spacing_m = rng.uniform(0.5, 0.9)
    layout = Layout(
        spacing_m, end_m=rng.uniform(2, 9) if rng.uniform() < 0.12 else math.inf, bare_m=1.2 * (rng.uniform() < 0.2)
    )
    mount = Mount(height_m=rng.uniform(1.3, 2.2), pitch_deg=rng.triangular(5, 24, 45), roll_deg=rng.normal(0, 2))
    camera = Camera(Lens.from_field_of_view((SIDE, SIDE * 3 // 4), rng.uniform(55, 90)), mount_matrix(mount))
    renderer = Renderer(camera, layout, _look(rng, crop, spacing_m), int(rng.integers(2**31, 2**32)))
    pose = Pose(0, 0, rng.uniform(-1, 1) * spacing_m, rng.normal(0, 0.1))

    def strew(canvas: Pixels) -> None:
        _strew(rng, canvas, materials.litter)

    if rng.uniform() < 0.5:
        return renderer.render(pose, strew), np.empty((0, 5))
    sprite, class_id = _cutout(rng, materials, drawn_share=0.3)
    upright = _Upright(rng, sprite, rng.uniform(*_LENGTHS_M[min(class_id, 2)]), camera)
    picture = renderer.render(pose, strew, (float(pose.to_odom(upright.foot)[0]), upright.draw))
    return picture, upright.rows(class_id)


class _Upright:
    """A sprite that stands on the ground, and knows afterwards what was drawn over it."""

    def __init__(self, rng: np.random.Generator, sprite: Pixels, length_m: float, camera: Camera) -> None:
        ahead_m = math.exp(rng.uniform(math.log(1.6), math.log(15)))
        self.foot = np.array([ahead_m, ahead_m * rng.uniform(-0.55, 0.55)])
        height_m, width_m = np.array(sprite.shape[:2]) * length_m / max(sprite.shape[:2])
        left, right = self.foot[1] + width_m / 2, self.foot[1] - width_m / 2
        sides = (left, height_m), (right, height_m), (right, 0), (left, 0)
        self._corners = camera.to_pixels(np.array([(ahead_m, *side) for side in sides]))
        self._sprite = sprite
        self._canvas = self._as_pasted = self._alpha = np.zeros((1, 1, 3), np.uint8)

    def draw(self, canvas: Pixels) -> None:
        if not (np.abs(self._corners) < 3 * SIDE).all():
            return
        size = np.maximum(np.ptp(self._corners, axis=0).astype(int), 2).tolist()
        sprite = cv2.resize(self._sprite, size, interpolation=cv2.INTER_AREA)
        self._alpha = np.zeros_like(canvas)
        scraps.paste_between(canvas, sprite, self._corners, 0)
        scraps.paste_between(self._alpha, np.repeat(sprite[..., 3:], 4, axis=2), self._corners, 0)
        self._canvas, self._as_pasted = canvas, canvas.copy()

    def rows(self, class_id: int) -> Floats:
        pasted = self._alpha[..., 0] > 100
        shown = (pasted & (self._canvas == self._as_pasted).all(axis=2)).astype(np.uint8)
        x, y, width, height = cv2.boundingRect(cv2.morphologyEx(shown, cv2.MORPH_OPEN, np.ones((2, 2), np.uint8)))
        if not width:
            return np.empty((0, 5))
        is_clear = shown.sum() > max(70, 0.12 * pasted.sum()) and min(width, height) > 6
        return np.array([[x, y, x + width, y + height, class_id if is_clear else IGNORED]], float)


def _look(rng: np.random.Generator, crop: str | None, spacing_m: float) -> Look:
    """Often with the gaps, weeds and long shadows that make shapes like a person's."""
    look = random_look(rng, crop or str(rng.choice(CROPS, p=_CROP_ODDS)), spacing_m)
    if rng.uniform() < 0.2:
        look = replace(look, missing=rng.uniform(0.25, 0.5))
    if rng.uniform() < 0.15:
        look = replace(look, weeds_per_m2=rng.uniform(6, 14))
    if rng.uniform() < 0.25:
        look = replace(
            look, shadow=rng.uniform(0.5, 0.8), sun_slant=rng.normal(0, 1, 2), cast_shadow=rng.uniform(0, 0.65)
        )
    return look


def _photographed_field(rng: np.random.Generator, materials: FieldMaterials) -> tuple[Pixels, Floats]:
    photo = materials.photos[int(rng.integers(len(materials.photos)))].read()
    scale = min(SIDE / max(photo.shape), 1.4)
    canvas = cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    plants = np.dstack([canvas, (greenness(cv2.blur(canvas, (3, 3))) > 0.06) * np.uint8(255)])
    _strew(rng, canvas, materials.litter)
    cv2.copyTo(plants[..., :3], plants[..., 3], canvas)
    rows = np.empty((0, 5))
    for _ in range(rng.integers(0, 4)):  # So that being pasted is no cue.
        is_plant = materials.litter.clutter and rng.uniform() < 0.75
        sprite = one_of(rng, materials.litter.clutter) if is_plant else photo_patch(rng, materials.photos)
        stand(rng, canvas, rows, scraps.recoloured(rng, sprite), None, (0.1, 0.8))
    for _ in range(rng.integers(0, 5)):
        sprite, class_id = _cutout(rng, materials, drawn_share=0.02)
        lengths = (0.2 if class_id else 0.12, 1.2)
        rows = stand(rng, canvas, rows, sprite, class_id, lengths, plants if rng.uniform() < 0.5 else None)
    return canvas, rows


def _cutout(rng: np.random.Generator, materials: FieldMaterials, drawn_share: float) -> tuple[Pixels, int]:
    cutouts = materials.cutouts
    if materials.surfaces and rng.uniform() < 0.5:
        return solid(rng, materials.surfaces), len(cutouts) - 1
    if rng.uniform() < drawn_share:
        sprite, class_id = figure(rng, crouching=rng.uniform() < 0.35), 0
    else:
        present = [class_id for class_id, sprites in enumerate(cutouts) if sprites]
        class_id = present[0] if rng.uniform() < 0.5 else int(rng.choice(present))
        sprite = scraps.recoloured(rng, one_of(rng, cutouts[class_id]))
    if class_id == 0 and rng.uniform() < 0.12:  # Someone who lies down.
        sprite = scraps.turned(sprite, max(sprite.shape), rng.normal(math.pi / 2, 0.3))
        sprite = scraps.sprite_of(sprite[..., :3], sprite[..., 3] / 255)
    return np.ascontiguousarray(sprite[:, :: rng.choice([-1, 1])]), class_id


def _strew(rng: np.random.Generator, canvas: Pixels, litter: Materials) -> None:
    """Film, lint and stones that lie flat on the ground. The machine is there to drive over them."""
    height, width = canvas.shape[:2]
    soil = cv2.resize(canvas[height // 2 :], (scraps.SIDE, scraps.SIDE))
    for _ in range(rng.integers(2, 16) if rng.uniform() < 0.55 else 0):
        kind, (x, y) = rng.uniform(), rng.uniform((0, 0.3), 1)
        if kind < 0.35 and litter.film:
            sprite = scraps.varied(rng, one_of(rng, litter.film))
        else:
            sprite = scraps.torn_film(rng) if kind < 0.8 else look_alike(rng, litter, soil)
        sprite = scraps.turned(sprite, y * width * rng.uniform(0.03, 0.19), rng.uniform(0, math.tau))
        sprite = cv2.resize(sprite, None, fx=1, fy=rng.uniform(0.35, 0.9), interpolation=cv2.INTER_AREA)
        scraps.paste(canvas, sprite, int(x * width - sprite.shape[1] / 2), int(y * height - len(sprite) / 2), 0.25)
