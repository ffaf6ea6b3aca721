"""What the planner asks of a tool."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from fieldbot_core.poses import Pose
from fieldbot_core.values import Floats, ToolCommand

TICK_S = 0.02
"""The planner runs about this often."""


@dataclass
class Action:
    """A tool's decision in one tick. The numbers index the points that it was given."""

    commands: list[ToolCommand] = field(default_factory=list)
    picks: list[tuple[int, float]] = field(default_factory=list)
    """The points that it now goes for, and when it meets each."""
    passed_over: list[int] = field(default_factory=list)
    """The points that it could take, were it not busy with others."""


class Tool(Protocol):
    rear_m: float
    front_m: float
    right_m: float
    left_m: float
    service_s: float
    """The time that a scrap takes on average."""

    def act(self, pose: Pose, points: Floats, doubt_m: float) -> Action:
        """`pose` is the present one; `points` are in `odom`, and may be off by `doubt_m`."""

    def halt(self) -> None:
        """The gate has stopped the tool."""


def paths_in_base(pose: Pose, points: Floats, delays_s: Floats) -> Floats:
    """Where the points will be in `base_link` if the machine goes on as it does: (points, delays, 2)."""
    turn = pose.yaw_rate_rad_s * delays_s
    chord = pose.speed_m_s * delays_s * np.sinc(turn / (2 * np.pi))
    local = pose.to_base(points)
    path = ((local[:, 0] + 1j * local[:, 1])[:, None] - chord * np.exp(0.5j * turn)) * np.exp(-1j * turn)
    return np.stack([path.real, path.imag], axis=-1)
