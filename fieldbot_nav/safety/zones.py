"""People and vehicles on the ground ahead, and the zones in which they slow or stop the machine."""

import math
from dataclasses import dataclass

import numpy as np

from fieldbot_core.camera import Camera
from fieldbot_core.settings import Settings
from fieldbot_core.values import Boxes, Floats, Halt

_EDGE = 0.02
"""A box within this share of the picture's height from its bottom is cut by it."""
_SLOW_ZONE = 2.0
"""As a multiple of the stop zone, in length at the working speed and beside the machine."""
_MEMORY_S = 1.0
"""A sighting counts this long, so that a picture that misses someone does not clear the way."""
_WEAK_SIGHTINGS = 4
"""Weak boxes slow the machine at once, and stop it when they are in that many of those pictures. Plants flicker."""
_HORIZON_M, _SMALLEST_M = 200.0, 0.7


@dataclass(frozen=True)
class Obstacle:
    what: str
    ahead_m: float
    """Of the machine's front."""
    aside_m: float
    """Of its flank; zero in its path."""
    sure: bool = True


@dataclass(frozen=True)
class Outlook:
    stamp_s: float
    obstacles: tuple[Obstacle, ...] = ()
    view_m: float = math.inf
    """How far ahead of its front the camera shows the ground."""


@dataclass(frozen=True)
class Slow:
    speed_m_s: float
    reason: str


def outlook(boxes: Boxes, camera: Camera, settings: Settings) -> Outlook:
    """A box stands on the ground, or in crop that hides its feet. Whichever is nearer counts."""
    vehicle, (width, height) = settings.vehicle, camera.lens.size
    bottom = height * (1 - settings.zones.bonnet_share)
    eye = camera.position[:2]
    nearer = max(1 - settings.zones.crop_height_m / camera.position[2], 0.3)
    obstacles = []
    for (x1, y1, x2, y2), score, class_id in zip(boxes.corners.tolist(), boxes.scores, boxes.class_ids, strict=True):
        what = "a vehicle" if class_id else "a person"
        sure = bool(score >= settings.zones.sure_score)
        feet = np.array([[x1, y2], [(x1 + x2) / 2, y2], [x2, y2]]) - 0.5
        points = camera.to_ground(feet)
        if y1 >= bottom - _EDGE * height and settings.zones.bonnet_share:
            continue
        if y2 >= bottom - _EDGE * height or np.isnan(camera.lens.rays(feet)).any():
            obstacles.append(Obstacle(what, 0.0, 0.0, sure))  # Its size is unknown, so it may be anyone.
        elif not sure and _is_small(points, np.array([(x1 + x2) / 2, y1]), camera):
            continue
        elif len(ground := points[np.isfinite(points[:, 0])]):
            x_m, y_m = np.vstack([ground, eye + (ground - eye) * nearer]).T
            aside_m = max(y_m.min(), -y_m.max()) - vehicle.width_m / 2
            obstacles.append(Obstacle(what, max(float(x_m.min()) - vehicle.front_m, 0), max(float(aside_m), 0), sure))
    far_m = np.nan_to_num(camera.to_ground(np.array([width / 2, 0]))[0], nan=_HORIZON_M)
    return Outlook(boxes.stamp_s - settings.front.delay_s, tuple(obstacles), float(far_m) - vehicle.front_m)


def _is_small(feet: Floats, top: Floats, camera: Camera) -> bool:
    """Standing on those ground points, with its top at that pixel, it is neither as tall nor as wide as anyone."""
    ray = camera.base_from_optical[:3, :3] @ camera.lens.rays(top)
    tall_m = camera.position[2] + ray[2] * math.dist(feet[1], camera.position[:2]) / math.hypot(*ray[:2])
    return bool(
        top[1] > _EDGE * camera.lens.height and tall_m < _SMALLEST_M and math.dist(feet[0], feet[2]) < _SMALLEST_M
    )


def sees_people(camera: Camera, settings: Settings) -> bool:
    """At least from the waist down, where the stop zone ends at the working speed."""
    x_m = settings.vehicle.front_m + Zones(settings).stop_distance_m(settings.steering.speed_m_s, 0)
    return bool(camera.shows(camera.to_pixels(np.array([x_m, 0, 1.0]))))


class Zones:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._recent: list[Outlook] = []

    def add(self, seen: Outlook) -> None:
        self._recent = [*(each for each in self._recent if 0 < seen.stamp_s - each.stamp_s <= _MEMORY_S), seen]

    def stop_distance_m(self, speed_m_s: float, age_s: float) -> float:
        zones, braking = self._settings.zones, self._settings.vehicle.braking_m_s2
        return zones.margin_m + speed_m_s * (max(age_s, 0) + zones.reaction_s) + speed_m_s**2 / (2 * braking)

    def verdict(self, speed_m_s: float, now_s: float) -> Halt | Slow | None:
        if not self._recent:
            return None
        zones, working = self._settings.zones, max(self._settings.steering.speed_m_s, speed_m_s)
        slow, weak = None, set()
        for seen in self._recent:
            for each in seen.obstacles:
                if (
                    each.ahead_m <= self.stop_distance_m(speed_m_s, now_s - seen.stamp_s)
                    and each.aside_m <= zones.side_m
                ):
                    weak.add(seen.stamp_s)
                    if each.sure or len(weak) >= _WEAK_SIGHTINGS:
                        return Halt(f"{each.what} is in the stop zone")
                if (
                    each.ahead_m <= _SLOW_ZONE * self.stop_distance_m(working, 0)
                    and each.aside_m <= _SLOW_ZONE * zones.side_m
                ):
                    slow = Slow(zones.slow_speed_m_s, f"{each.what} is in the slow zone")
        if (view_m := self._recent[-1].view_m) <= 0:
            return Halt("the front camera sees no ground ahead of the machine; check front.mount and vehicle.front_m")
        braking, delay_s = self._settings.vehicle.braking_m_s2, zones.reaction_s + self._settings.gate.max_age_s
        within_view = braking * (math.sqrt(delay_s**2 + 2 * view_m / braking) - delay_s)
        if within_view < (slow.speed_m_s if slow else self._settings.steering.speed_m_s):
            return Slow(within_view, "the front camera does not see far enough for more; tilt it up")
        return slow
