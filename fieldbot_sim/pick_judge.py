"""Judges picks by where the tool truly was when it acted."""

from collections import deque
from typing import Any

import numpy as np

from fieldbot_core.poses import Pose, PoseHistory
from fieldbot_core.settings import Settings
from fieldbot_core.values import Flags, Floats, ToolCommand, Trajectory, Valves
from fieldbot_nav.pickup.planner import make_tool
from fieldbot_nav.pickup.suction import nozzle_positions

SUCTION_RADIUS_M = 0.05
"""A nozzle that draws air takes a scrap whose middle is this near."""
_SUBSTEPS = 4


def crossing(points: Floats, last: Pose, pose: Pose, x_m: float, band_m: tuple[float, float]) -> Flags:
    """Which of them have just passed backwards over a line across the machine."""
    now = pose.to_base(points)
    in_band = (now[:, 1] >= band_m[0]) & (now[:, 1] <= band_m[1])
    return np.asarray(in_band & (now[:, 0] < x_m) & (last.to_base(points)[:, 0] >= x_m))


class PickJudge:
    def __init__(self, film: Floats, settings: Settings) -> None:
        self._film, self._settings = film, settings
        self._tool = make_tool(settings)
        self._nozzles = nozzle_positions(settings.suction)
        self._truth = PoseHistory()
        self._valves: deque[tuple[float, Floats]] = deque([(-np.inf, np.zeros(len(self._nozzles), bool))])
        self._grip: tuple[float, Floats] | None = None
        self.picked = np.zeros(len(film), bool)
        self._reachable = np.zeros(len(film), bool)

    def command(self, command: ToolCommand, now_s: float) -> None:
        """The tool obeys from when the command reaches it. A trajectory's times count from its stamp, as in ROS."""
        if isinstance(command, Valves):
            self._valves.append((now_s + self._settings.suction.valve_delay_s, np.array(command.open)))
        elif isinstance(command, Trajectory):
            closed = np.flatnonzero(command.positions[:, 2] == 1)
            self._grip = None
            if len(closed):
                closed_s = max(command.stamp_s + command.times_s[closed[0]], now_s + self._settings.gantry.grip_s)
                self._grip = closed_s, command.positions[closed[0], :2]

    def step(self, truth: Pose) -> None:
        last = self._truth.latest or truth
        self._truth.add(truth)
        reach_m = abs(self._tool.rear_m) + abs(self._tool.front_m) + self._tool.left_m - self._tool.right_m + 2
        near = np.flatnonzero((np.abs(self._film - (truth.x_m, truth.y_m)) < reach_m).all(axis=1))
        for stamp_s in np.linspace(last.stamp_s, truth.stamp_s, _SUBSTEPS + 1)[1:]:
            while len(self._valves) > 1 and self._valves[1][0] <= stamp_s:
                self._valves.popleft()
            if self._valves[0][1].any():
                self._take(near, stamp_s, self._nozzles[self._valves[0][1]], SUCTION_RADIUS_M)
        if self._grip and self._grip[0] <= truth.stamp_s:
            self._take(near, self._grip[0], self._grip[1][None], self._settings.gantry.tolerance_m)
            self._grip = None
        passing = crossing(self._film[near], last, truth, self._tool.rear_m, (self._tool.right_m, self._tool.left_m))
        self._reachable[near[passing]] = True

    def figures(self) -> dict[str, Any]:
        reachable, picked = int(self._reachable.sum()), int((self.picked & self._reachable).sum())
        return {
            "reachable": reachable,
            "picked": picked,
            "picked_share": round(picked / reachable, 3) if reachable else None,
        }

    def _take(self, near: Floats, stamp_s: float, mouths: Floats, radius_m: float) -> None:
        if pose := self._truth.at(stamp_s):
            gaps = np.linalg.norm(pose.to_base(self._film[near])[:, None] - mouths, axis=-1)
            self.picked[near[(gaps <= radius_m).any(axis=1)]] = True
