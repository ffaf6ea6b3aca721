"""What the stages pass to each other. A result carries the capture time of its picture, in seconds."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

# OpenCV's stubs do not keep dtypes, so these name the intent and leave the dtype unchecked.
Floats = NDArray[Any]
Pixels = NDArray[Any]
Flags = NDArray[Any]


@dataclass(frozen=True)
class Picture:
    """Eight-bit BGR."""

    stamp_s: float
    pixels: Pixels

    @property
    def size(self) -> tuple[int, int]:
        return self.pixels.shape[1], self.pixels.shape[0]


@dataclass(frozen=True)
class Frame:
    """A picture, and the name of the camera that took it."""

    camera: str
    picture: Picture


@dataclass(frozen=True)
class Mask:
    """Probability of road, 0 to 255, over the whole picture at any resolution."""

    stamp_s: float
    pixels: Pixels
    frame: str = ""
    """The coordinate frame of its picture."""


@dataclass(frozen=True)
class Boxes:
    """One row a box. Corners are x1, y1, x2, y2, measured from the picture's outer top-left corner."""

    stamp_s: float
    corners: Floats
    scores: Floats
    class_ids: NDArray[np.integer[Any]]
    frame: str = ""

    def __len__(self) -> int:
        return len(self.scores)

    def where(self, chosen: Flags) -> "Boxes":
        return Boxes(self.stamp_s, self.corners[chosen], self.scores[chosen], self.class_ids[chosen], self.frame)


@dataclass(frozen=True)
class Lane:
    """The line to follow, in `base_link`, given where it crosses x = 0."""

    stamp_s: float
    offset_m: float
    heading_rad: float
    curvature_per_m: float
    covariance: Floats
    """Of offset, heading, curvature and slip."""
    seen_to_m: float
    """How far ahead the road has been seen."""
    ends: bool = False
    """The road stops at `seen_to_m`; it does not merely leave the view."""
    slip: float = 0.0
    """How far the machine slides to the left for each metre that it drives."""

    def y_at(self, x_m: Floats | float) -> Any:
        return self.offset_m + np.tan(self.heading_rad) * x_m + self.curvature_per_m * x_m**2 / 2


@dataclass(frozen=True)
class Drive:
    """A speed along an arc, negative in reverse. Positive curvature steers left."""

    stamp_s: float
    speed_m_s: float = 0.0
    curvature_per_m: float = 0.0

    @property
    def yaw_rate_rad_s(self) -> float:
        return self.speed_m_s * self.curvature_per_m


@dataclass(frozen=True)
class Adjustment:
    """What the operator may change while the machine runs."""

    stamp_s: float
    speed_m_s: float
    nudge_m: float


@dataclass(frozen=True)
class Fix:
    """A position from GNSS, in WGS 84."""

    stamp_s: float
    latitude_deg: float
    longitude_deg: float
    accuracy_m: float = 3.0
    """One standard deviation, as the receiver claims it."""


@dataclass(frozen=True)
class PickTarget:
    """A point in `odom`; the stamp is the time to pick it."""

    stamp_s: float
    x_m: float
    y_m: float


@dataclass(frozen=True)
class Valves:
    """Which nozzles to hold open, counted from the right."""

    stamp_s: float
    open: tuple[bool, ...]


@dataclass(frozen=True)
class Trajectory:
    """A gantry's motion from the stamp on. Columns: x and y in `base_link`, and the gripper (0 open, 1 closed).

    Cubics join the points, as in `joint_trajectory_controller`.
    """

    stamp_s: float
    times_s: Floats
    positions: Floats
    velocities: Floats

    def at(self, stamp_s: float) -> tuple[Floats, Floats]:
        """Positions and velocities. Before the first point and after the last, it rests there."""
        time_s = stamp_s - self.stamp_s
        end = int(np.searchsorted(self.times_s, time_s))
        if end in (0, len(self.times_s)):
            return self.positions[-1 if end else 0], np.zeros(3)
        span_s, since_s = self.times_s[end] - self.times_s[end - 1], time_s - self.times_s[end - 1]
        first, last = (each[end - 1] for each in self.accelerations())
        jerk, velocity = (last - first) / span_s, self.velocities[end - 1]
        moved = since_s * (velocity + since_s * (first / 2 + since_s * jerk / 6))
        return self.positions[end - 1] + moved, velocity + since_s * (first + since_s * jerk / 2)

    def accelerations(self) -> tuple[Floats, Floats]:
        """At the start and at the end of each cubic."""
        spans_s, before, after = np.diff(self.times_s)[:, None], self.velocities[:-1], self.velocities[1:]
        mean = np.diff(self.positions, axis=0) / spans_s
        return (6 * mean - 4 * before - 2 * after) / spans_s, (2 * before + 4 * after - 6 * mean) / spans_s


ToolCommand = PickTarget | Valves | Trajectory


def box_outline(corners: Floats) -> Floats:
    """From x1, y1, x2, y2 on the last axis to four points, clockwise from the top left."""
    return corners[..., [[0, 1], [2, 1], [2, 3], [0, 3]]]
