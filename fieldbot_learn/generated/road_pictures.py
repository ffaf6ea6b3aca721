"""Rendered training pictures for the road model, from widely varied mounts."""

import math
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from fieldbot_core.camera import Camera, mount_matrix
from fieldbot_core.lens import Lens
from fieldbot_core.pictures import resize
from fieldbot_core.poses import Pose
from fieldbot_core.settings import Mount
from fieldbot_core.values import Pixels
from fieldbot_learn.datasets import ROAD, UNKNOWN
from fieldbot_sim.field import Layout
from fieldbot_sim.looks import CROPS, Look, random_look
from fieldbot_sim.renderer import Renderer
from fieldbot_sim.scraps import one_of
from fieldbot_sim.soil import TILE_PX

ROAD_SHARE = 0.6
"""The middle of the strip between two rows that counts as road, as in the real sets."""
_CROP_ODDS = (0.24, 0.12, 0.16, 0.2, 0.2, 0.08)
_STORED_SIZE = (256, 192)


def road_picture(
    rng: np.random.Generator,
    soils: Sequence[Pixels],
    size: tuple[int, int] | None = _STORED_SIZE,
    crop: str | None = None,
) -> tuple[Pixels, Pixels]:
    """A picture and its mask. Half of them stand on one of the `soils` photos, if there are any."""
    layout = Layout(
        spacing_m=rng.uniform(0.45, 0.95),
        end_m=rng.uniform(0.5, 8) if rng.uniform() < 0.15 else math.inf,
        sway_m=rng.uniform(-3, 3) if rng.uniform() < 0.25 else 0.0,
        roads=(-int(rng.integers(0, 4)), 200) if rng.uniform() < 0.06 else (-200, 200),
    )
    look = random_look(rng, crop or str(rng.choice(CROPS, p=_CROP_ODDS)), layout.spacing_m)
    camera = _random_camera(rng, look, layout.spacing_m)
    tile = _soil_photo(rng, soils, look) if soils and rng.uniform() < 0.5 else None
    renderer = Renderer(camera, layout, look, int(rng.integers(2**31, 2**32)), tile)
    pose = Pose(0, 0, rng.uniform(-1, 1) * layout.spacing_m, rng.normal(0, 0.14))

    world = renderer.ground_points(pose)
    across = layout.across(world)
    planted = renderer.is_ground & layout.planted(world) & (look.crop != "bare")
    road = planted & (np.abs(across - np.round(across)) < ROAD_SHARE / 2) & (across > layout.roads[0] - 0.5)
    mask = np.where(road, ROAD, 0).astype(np.uint8)
    too_fine = np.hypot(*np.gradient(across)) * camera.lens.width > 45
    mask[planted & too_fine] = UNKNOWN
    size = size or camera.lens.size
    return resize(renderer.render(pose), size), cv2.resize(mask, size, interpolation=cv2.INTER_NEAREST_EXACT)


def _random_camera(rng: np.random.Generator, look: Look, spacing_m: float) -> Camera:
    lens = Lens.from_field_of_view((448, int(rng.choice([252, 336]))), rng.uniform(45, 95))
    if rng.uniform() < 0.3:
        lens = replace(lens, distortion=(rng.uniform(-0.3, 0), 0.08))
    height_m = max(spacing_m * math.exp(rng.uniform(0, 1.5)), look.height_m * 2.2)
    mount = Mount(height_m=height_m, pitch_deg=rng.triangular(-2, 22, 60), roll_deg=rng.normal(0, 2.5))
    return Camera(lens, mount_matrix(mount))


def _soil_photo(rng: np.random.Generator, soils: Sequence[Pixels], look: Look) -> Pixels:
    photo = np.rot90(one_of(rng, soils), int(rng.integers(4)))
    side = TILE_PX // int(rng.integers(1, 3))
    tile = cv2.resize(np.ascontiguousarray(photo), (side, side), interpolation=cv2.INTER_AREA)
    tile = cv2.copyMakeBorder(tile, 0, TILE_PX - side, 0, TILE_PX - side, cv2.BORDER_REFLECT)
    tint = (look.soil_bgr / cv2.mean(tile)[:3]) ** rng.uniform(0.3, 1)
    return np.asarray(np.clip(tile * tint, 0, 255), np.uint8)
