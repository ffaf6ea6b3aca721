"""Draws a field as a camera sees it: textured ground, shadows, then plants from far to near."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import repeat

import cv2
import numpy as np

from fieldbot_core.camera import Camera
from fieldbot_core.drawing import plain
from fieldbot_core.poses import Pose
from fieldbot_core.values import Flags, Floats, Pixels
from fieldbot_sim.field import COLOUR, END, PATCH_M, RANK, START, WIDTH, Layout, grow_patch
from fieldbot_sim.looks import Look
from fieldbot_sim.soil import Tiling, noise, soil_tile

PLANT_RANGE_M = 16.0
"""Beyond this, rows are stripes of colour on the ground."""
_FULL_DETAIL_M = 4.0
_TILE_M = 3.0
_FURROW_GAIN = 0.25
_BED_ROWS, _BED_SHARE = 3, 0.84
"""A film 2.05 m wide covers three pairs of rows, and leaves a bare road once in 2.28 m. Its edges are buried."""
_SHIFT = 3
"""Strokes are placed to an eighth of a pixel."""
_REACH = 0.65
"""Strokes are drawn this far from the middle, in widths and heights of the picture."""
Draw = Callable[[Pixels], None]


class Renderer:
    def __init__(self, camera: Camera, layout: Layout, look: Look, seed: int, tile: Pixels | None = None) -> None:
        """`tile` is a photo of soil to use in place of a generated one."""
        rng = np.random.default_rng(seed)
        self._camera, self._layout, self._look = camera, layout, look
        self.tile = soil_tile(rng, look) if tile is None else tile
        self._texture = Tiling(self.tile, _TILE_M)
        self._blotches = Tiling(1 + noise(rng, 128, 16) * rng.uniform(0.02, 0.14), 25.0)
        self._profile = _soil_profile(rng, look)
        self._patch = lru_cache(maxsize=1024)(partial(grow_patch, layout, look, seed))

        grid = np.stack(np.meshgrid(np.arange(camera.lens.width), np.arange(camera.lens.height)), axis=-1)
        ground = camera.to_ground(grid)
        distance = np.linalg.norm(ground - camera.position[:2], axis=-1)
        self.is_ground = distance < 250
        self._ground = np.where(self.is_ground[..., None], ground, 0).astype(np.float32)
        self.distance_m = np.where(self.is_ground, distance, 250).astype(np.float32)
        sky = _sky(rng, look, camera.lens.rays(grid[::3, ::3]) @ camera.base_from_optical[:3, :3].T)
        self._sky = cv2.resize(sky, camera.lens.size)
        self._is_sky = (~self.is_ground).astype(np.uint8)
        shade = noise(rng, 256, 7) + 0.3 * noise(rng, 256, 40)
        self._shade, self._creases = Tiling(shade, 14.0), Tiling(shade, 12.0)
        self._in_reach = self._ground[::6, ::6][self.distance_m[::6, ::6] < PLANT_RANGE_M]

        # Fading to the mean stands in for a mipmap.
        fade = np.clip(self.distance_m / (14 * camera.position[2]), 0, 0.9).astype(np.float32)
        self._fading = plain(self._sky, cv2.mean(self.tile)[:3]), 1 - fade, fade
        stripes = np.clip(self.distance_m / (0.4 * PLANT_RANGE_M) - 1.5, 0, 1)
        self._far = np.s_[: np.flatnonzero(stripes.any(axis=1)).max(initial=0) + 1]
        """The lines of the picture in which rows are stripes."""
        self._stripes = (stripes[self._far] * min(0.9, 4 * look.leaves * look.leaf_m)).astype(np.float32)

    def ground_points(self, pose: Pose) -> Floats:
        """The world position under each pixel."""
        cos, sin = math.cos(pose.yaw_rad), math.sin(pose.yaw_rad)
        return cv2.transform(self._ground, np.array([[cos, -sin, pose.x_m], [sin, cos, pose.y_m]]))

    def render(
        self, pose: Pose, draw_on_soil: Draw = lambda _: None, upright: tuple[float, Draw] | None = None
    ) -> Pixels:
        """`upright` is the x of something that stands among the plants, and how to draw it."""
        return self.sketch(pose, draw_on_soil, upright)()

    def sketch(self, pose: Pose, draw_on_soil: Draw, upright: tuple[float, Draw] | None) -> Callable[[], Pixels]:
        """Draws the strokes, which keeps Python busy. It returns the rest of the work, which suits another thread."""
        strokes = self._strokes_near(pose)
        if upright:
            is_behind = strokes[:, 0] > upright[0]
            layers = [self._plants(strokes[is_behind], pose), upright[1], self._plants(strokes[~is_behind], pose)]
        else:
            layers = [self._plants(strokes, pose)]
        return partial(self._paint, pose, self._shadow_lines(strokes, pose), [draw_on_soil, *layers])

    def _paint(self, pose: Pose, shadow_lines: tuple[Floats, Floats], layers: Sequence[Draw]) -> Pixels:
        world = self.ground_points(pose)
        picture = self._soil(world, self._shadows(*shadow_lines))
        cv2.copyTo(self._sky, self._is_sky, picture)
        for draw in layers:
            draw(picture)
        if self._look.cast_shadow:
            shaded = np.clip(self._shade.at(world) * 6, 0, 1) * self.is_ground
            light = (1 - self._look.cast_shadow * shaded).astype(np.float32)
            picture = cv2.multiply(picture, cv2.merge([light] * 3), dtype=cv2.CV_8U)
        return cv2.GaussianBlur(picture, (3, 3), 0.6)

    def _soil(self, world: Floats, shadows: Pixels) -> Pixels:
        look = self._look
        texture = cv2.blendLinear(self._texture.at(world), *self._fading)
        across = self._layout.across(world)
        planted = self._layout.planted(world, across)
        place = ((across - np.floor(across / 4) * 4) * 64).astype(np.uint8)
        gain = np.where(planted, cv2.LUT(place, self._profile[0]), cv2.LUT(place, self._profile[1]))
        if plot := self._layout.plot:
            past_m = plot.past_ends_m(self._layout.straightened(world))
            gain = np.where(past_m > 1, 1 + _FURROW_GAIN * np.cos(past_m * (math.tau / self._layout.spacing_m)), gain)
        if look.film_bgr is not None:
            texture = self._under_film(texture, world, across, planted)
        gain *= self._blotches.at(world) * (1 - shadows * np.float32(look.shadow / 255))
        soil = cv2.multiply(texture, cv2.merge([gain] * 3), dtype=cv2.CV_8U)
        if look.crop == "bare":
            return soil
        half_width = (look.radius_m + 0.4 * look.height_m) / self._layout.spacing_m
        far, across = soil[self._far], across[self._far]
        cover = (planted[self._far] & (np.abs(across - np.floor(across) - 0.5) < half_width)) * self._stripes
        far[:] = cv2.blendLinear(far, plain(far, (look.leaf_bgr * 0.9).tolist()), 1 - cover, cover)
        return soil

    def _under_film(self, texture: Pixels, world: Floats, across: Floats, planted: Flags) -> Pixels:
        """The soil shows through, except where creases along the bed catch the sky."""
        assert self._look.film_bgr is not None
        on_bed = planted & (np.abs((across - 1) % _BED_ROWS - _BED_ROWS / 2) < _BED_SHARE * _BED_ROWS / 2)
        creases = self._creases.at(world * np.array([1, 12], np.float32))
        cover = (on_bed * np.clip(0.55 + 0.15 * creases, 0.2, 0.95)).astype(np.float32)
        return cv2.blendLinear(texture, plain(texture, self._look.film_bgr.tolist()), 1 - cover, cover)

    def _strokes_near(self, pose: Pose) -> Floats:
        """Strokes in view. Far patches give fewer and wider ones, which cover as much."""
        eye = pose.to_odom(self._camera.position[:2])
        seen = pose.to_odom(self._in_reach)
        seen = np.concatenate([seen, (seen + eye) / 2])  # Tall plants lean into the picture from nearer by.
        seen[:, 1] -= self._layout.centre_y(seen[:, 0])
        cells = np.floor(seen / PATCH_M)
        cells = cells[:, 0] + 1j * cells[:, 1]
        parts = [np.empty((0, RANK + 1), np.float32)]
        for cell in np.unique(cells[cells != np.append(np.nan, cells[:-1])]):
            x_m, y_m = (cell.real + 0.5) * PATCH_M, (cell.imag + 0.5) * PATCH_M
            distance = math.hypot(x_m - eye[0], y_m + self._layout.centre_y(x_m) - eye[1])
            strokes = self._patch((int(cell.real), int(cell.imag)))
            share = min(1.0, max(_FULL_DETAIL_M / max(distance, 0.1), 0.3) ** 2 + 60 / (len(strokes) + 1))
            strokes = strokes[: math.ceil(len(strokes) * share)].copy()
            strokes[:, WIDTH] /= math.sqrt(share)
            parts.append(strokes)
        return np.concatenate(parts)

    def _shadow_lines(self, strokes: Floats, pose: Pose) -> tuple[Floats, Floats]:
        fallen = strokes[::2].copy()
        for point in (fallen[:, START], fallen[:, END]):
            point[:, :2] += point[:, 2:] * self._look.sun_slant
            point[:, 2] = 0
        return self._shown(fallen, pose)[1:]

    def _shadows(self, lines: Floats, widths: Floats) -> Pixels:
        shadows = np.zeros(self.is_ground.shape, np.uint8)
        for width in np.unique(widths).tolist():
            cv2.polylines(shadows, lines[widths == width], False, 255, width, cv2.LINE_8, _SHIFT)
        return cv2.blur(shadows, (3, 3))

    def _plants(self, strokes: Floats, pose: Pose) -> Draw:
        shown, lines, widths = self._shown(strokes, pose)
        # Flat lists: tens of thousands of small ones would keep the garbage collector busy.
        x1, y1, x2, y2 = lines.reshape(-1, 4).T.tolist()
        starts, tips = zip(x1, y1, strict=True), zip(x2, y2, strict=True)
        colours = zip(*strokes[shown, COLOUR].T.tolist(), repeat(255.0), strict=False)
        canvas = np.zeros((*self.is_ground.shape, 4), np.uint8)
        for start, tip, colour, thickness in zip(starts, tips, colours, widths.tolist(), strict=True):
            cv2.line(canvas, start, tip, colour, thickness, cv2.LINE_8, _SHIFT)
        return partial(_lay_over, canvas)

    def _shown(self, strokes: Floats, pose: Pose) -> tuple[Floats, Floats, Floats]:
        """Which strokes show, from far to near, with their ends and widths in the picture."""
        camera, count = self._camera, len(strokes)
        ends = np.concatenate([strokes[:, START], strokes[:, END]])
        ends[:, :2] = pose.to_base(ends[:, :2])
        # NumPy is slow along short axes, so these go column by column.
        depth = np.sqrt(sum((ends[:count, axis] - camera.position[axis : axis + 1]) ** 2 for axis in range(3)))
        pixels = camera.to_pixels(ends)
        is_near = (np.abs(pixels[:, 0] / camera.lens.width - 0.5) < _REACH) & (
            np.abs(pixels[:, 1] / camera.lens.height - 0.5) < _REACH
        )
        width = strokes[:, WIDTH] * camera.lens.fx / depth
        # OpenCV draws no line under a pixel wide, so thinner ones are thinned out.
        shown = np.flatnonzero(is_near[:count] & is_near[count:] & (depth > 0.25) & (strokes[:, RANK] < width))
        shown = shown[np.argsort(-depth[shown])]
        lines = np.round(pixels.take(shown[:, None] + (0, count), axis=0) * 2**_SHIFT).astype(np.int32)
        return shown, lines, np.maximum(width[shown] - 0.3, 1).astype(int)


def _lay_over(bgra: Pixels, picture: Pixels) -> None:
    cv2.copyTo(cv2.cvtColor(bgra, cv2.COLOR_BGRA2BGR), cv2.extractChannel(bgra, 3), picture)


def _soil_profile(rng: np.random.Generator, look: Look) -> Floats:
    """Brightness across four row spacings, where planted and where not: the row's strip and tillage marks."""
    across = np.arange(256) / 64
    marks = sum(np.sin(math.tau * (across * waves / 4 + rng.uniform())) for waves in rng.integers(6, 26, 3))
    tillage = 1 + look.furrow_gain * np.asarray(marks) / 2
    strip = np.clip((look.strip_share / 2 - np.abs(across % 1 - 0.5)) * 25 + 0.5, 0, 1)
    return np.array([(tillage * (1 - strip) + look.strip_gain * strip) / look.strip_gain**0.4, tillage], np.float32)


def _sky(rng: np.random.Generator, look: Look, rays: Floats) -> Pixels:
    """Clouds over a line of trees."""
    rays = np.nan_to_num(rays)
    clouds = cv2.resize(noise(rng, 64, 7), rays.shape[1::-1])[..., None] * rng.uniform(0, 25)
    skyline = np.interp(rays[..., 1], np.linspace(-1, 1, 60), 0.12 * rng.uniform() * rng.uniform(size=60) ** 3)
    trees = look.weed_bgr * rng.uniform(0.2, 0.6)
    return np.asarray(
        np.clip(np.where((rays[..., 2] < skyline)[..., None], trees, look.sky_bgr) + clouds, 0, 255), np.uint8
    )
