"""What the planner asks of a tool."""

from dataclasses import dataclass, field
from typing import Protocol

from fieldbot_core.poses import Pose
from fieldbot_core.values import Floats, ToolCommand
from fieldbot_nav.arcs import seen_after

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
    takes_hints: bool
    """Trying for what may not be film costs it no scrap."""

    def act(self, pose: Pose, points: Floats, doubt_m: float, hints: int = 0) -> Action:
        """`pose` is the present one; `points` are in `odom`, and may be off by `doubt_m`. The last are `hints`."""

    def halt(self) -> None:
        """The gate has stopped the tool."""


def paths_in_base(pose: Pose, points: Floats, delays_s: Floats) -> Floats:
    """Where the points will be in `base_link` if the machine goes on as it does: (points, delays, 2)."""
    return seen_after(pose.to_base(points)[:, None], pose.speed_m_s * delays_s, pose.yaw_rate_rad_s * delays_s)
