"""When the film detector looks: by the ground that has passed its camera, not by the clock."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from fieldbot_core.camera import Camera
from fieldbot_core.poses import Pose
from fieldbot_core.values import Boxes, Floats
from fieldbot_nav.pickup.sightings import MAX_RANGE_M

LONGEST_WAIT_S = 0.5
"""A standing machine looks this often."""


@dataclass(frozen=True)
class Look:
    """A film detector's word on a picture. Without boxes, it says only that camera and detector are alive."""

    stamp_s: float
    frame: str = ""
    boxes: Boxes | None = None
    """Also those under `min_score`."""
    min_score: float | None = None
    """What one look needs to make a scrap. None: every box does."""


@dataclass(frozen=True)
class Extent:
    """A rectangle on the ground in `base_link`: what a camera's picture shows, or the line of a tool."""

    rear_m: float
    front_m: float
    right_m: float
    left_m: float

    @property
    def middle(self) -> Floats:
        return np.array([(self.rear_m + self.front_m) / 2, (self.right_m + self.left_m) / 2])

    @property
    def sides_m(self) -> Floats:
        return np.array([self.front_m - self.rear_m, self.left_m - self.right_m])

    def renewed_share(self, then: Pose, now: Pose) -> float:
        """How much of it shows other ground than it did."""
        return float(np.abs((now.to_base(then.to_odom(self.middle)) - self.middle) / self.sides_m).max())


@lru_cache(maxsize=32)
def view_of(camera: Camera) -> Extent | None:
    """Along the picture's two middle lines. None if the camera sees no ground within range."""
    along, half = np.linspace(0, 1, 33), np.full(33, 0.5)
    shares = np.vstack([np.column_stack([along, half]), np.column_stack([half, along])])
    ground = camera.to_ground(shares * camera.lens.size - 0.5)
    ground = ground[np.linalg.norm(ground - camera.position[:2], axis=1) < MAX_RANGE_M]
    if len(ground) < 2 or np.ptp(ground, axis=0).min() < 1e-3:
        return None
    (rear_m, right_m), (front_m, left_m) = ground.min(axis=0).tolist(), ground.max(axis=0).tolist()
    return Extent(rear_m, front_m, right_m, left_m)


def seen_width_m(views: Iterable[Extent], tool: Extent) -> float:
    """How much of the tool's width lies in line with some camera's view."""
    seen_m, reached_m = 0.0, tool.right_m
    for view in sorted(views, key=lambda view: view.right_m):
        left_m = min(view.left_m, tool.left_m)
        seen_m += max(left_m - max(view.right_m, reached_m), 0)
        reached_m = max(reached_m, left_m)
    return seen_m


def narrow_view(tool_m: float | None, seen_m: float | None) -> str | None:
    """A warning, if the tool works ground that no camera sees."""
    if tool_m is None or seen_m is None or seen_m > 0.98 * tool_m:
        return None
    return f"The film cameras see {seen_m:g} m of the tool's {tool_m:g} m. Add a camera, or mount them higher."


class LookPace:
    """Each picture earns the time for one plain look, and the next look may spend what has been saved."""

    def __init__(self, looks: float) -> None:
        self._step = 1 / looks
        self._looked: Pose | None = None
        self._last: Pose | None = None
        self._saved = 0

    def budget(self, view: Extent | None, pose: Pose | None, sharpest: int | None) -> int:
        """How many plain looks' time this picture gets; 0 to skip it. Without a view or a pose, each gets one.

        Time beyond what the `sharpest` look takes goes on up to twice as many looks; with None, on none.
        """
        last, self._last = self._last, pose
        self._saved += 1
        if not (view and pose and last and self._looked):
            return self._saved
        halfway_to_next = view.renewed_share(self._looked, pose) + view.renewed_share(last, pose) / 2
        is_overdue = not 0 < pose.stamp_s - self._looked.stamp_s < LONGEST_WAIT_S - 0.01
        step = self._step / 2 if sharpest and self._saved >= sharpest else self._step
        return self._saved if is_overdue or halfway_to_next >= step else 0

    def note_look(self) -> None:
        """Until then the look stays due, so that a detector that fails does so on every picture."""
        self._looked, self._saved = self._last, 0


def finest_px(camera: Camera, pixel_m: float) -> float:
    """The pictures' long side at which a pixel covers `pixel_m` of ground; no limit without a view."""
    view = view_of(camera)
    return float(view.sides_m.max()) / pixel_m if view else math.inf
