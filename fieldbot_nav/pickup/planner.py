"""Hands the map's scraps to the tool, and keeps the account of each: picked, or why not."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fieldbot_core.poses import Pose
from fieldbot_core.settings import Settings
from fieldbot_core.values import Floats, PickTarget, ToolCommand
from fieldbot_core.view import Slip
from fieldbot_nav.pickup.gantry import Gantry
from fieldbot_nav.pickup.matching import DRIFT
from fieldbot_nav.pickup.scrap import Scrap, State
from fieldbot_nav.pickup.suction import SuctionBank
from fieldbot_nav.pickup.tool import Tool

_OBJECTION_S = 1.0
"""Without `pickup.feedback_s`, how long a pick can still be reported as failed."""


@dataclass(eq=False)
class _Attempt:
    scrap: Scrap
    point: Floats
    target: PickTarget


def make_tool(settings: Settings) -> Tool:
    return Gantry(settings.gantry) if settings.pickup.tool == "gantry" else SuctionBank(settings.suction)


class PickPlanner:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings.pickup
        self.tool = make_tool(settings)
        self._attempts: list[_Attempt] = []
        self.speed_limit_m_s = math.inf
        self.slip = Slip()
        self.seen_at_m = 0.0
        """Where the cameras see the scraps, ahead of the rear axle."""

    def update(
        self, pose: Pose, scraps: Sequence[Scrap], permitted: bool, hints: Sequence[Scrap] = ()
    ) -> list[ToolCommand]:
        """One tick. `permitted` says whether the gate lets the tool act. No account is kept of `hints`."""
        self._settle_attempts(pose.stamp_s, permitted)
        open_points = [
            (scrap, point)
            for scrap in scraps
            if scrap.failures <= self._settings.retries
            for point in scrap.pick_points(self._settings.strip_m)
        ]
        hints = [hint for hint in hints if not hint.tried_as_hint] if self.tool.takes_hints else []
        points = np.array([point for _, point in open_points] + [hint.centre for hint in hints]).reshape(-1, 2)
        local, tool = pose.to_base(points), self.tool
        # From the camera to the tool, odometry counts metres that the machine does not drive.
        local += (self.seen_at_m - np.minimum(local[:, :1], tool.front_m)) * (self.slip.along, -self.slip.aside)
        points, local = pose.to_odom(local), local[: len(open_points)]
        in_line = (local[:, 1] >= tool.right_m) & (local[:, 1] <= tool.left_m)
        self.speed_limit_m_s = self._speed_limit(local[in_line, 0] - tool.rear_m)
        self._account(
            [scrap for scrap, _ in open_points], (local[:, 0] < tool.rear_m).tolist(), in_line.tolist(), permitted
        )
        if not permitted:
            tool.halt()
            return []
        action = tool.act(pose, points, DRIFT * abs(self.seen_at_m - (tool.rear_m + tool.front_m) / 2), len(hints))
        for index in action.passed_over:
            open_points[index][0].hindrance = State.TOOL_BUSY
        targets = []
        for index, stamp_s in action.picks:
            if index >= len(open_points):
                hints[index - len(open_points)].tried_as_hint = True
                continue
            scrap, point = open_points[index]
            scrap.tried.append(point)
            targets.append(PickTarget(stamp_s, *points[index].tolist()))
            self._attempts.append(_Attempt(scrap, point, targets[-1]))
        return [*targets, *action.commands]

    def report(self, target: PickTarget, success: bool) -> None:
        """The tool's word on a `pick/target`. One that matches no open attempt is ignored."""
        for attempt in self._attempts:
            same_time = abs(attempt.target.stamp_s - target.stamp_s) < 1e-3
            if same_time and math.hypot(attempt.target.x_m - target.x_m, attempt.target.y_m - target.y_m) < 1e-3:
                attempt.scrap.confirmed |= success
                self._end(attempt, State.PICKED if success else State.FAILED)
                return

    def finish(self, scrap: Scrap, now_s: float) -> None:
        """Gives a scrap its last state, because the run ends or the machine has left it behind."""
        for attempt in [attempt for attempt in self._attempts if attempt.scrap is scrap]:
            self._end(attempt, self._unanswered() if now_s >= attempt.target.stamp_s else State.INHIBITED)
        if scrap.state is State.WAITING:
            scrap.state = State.FAILED if scrap.failures else scrap.hindrance or State.INHIBITED

    def _unanswered(self) -> State:
        return State.FAILED if self._settings.feedback_s else State.PICKED

    def _settle_attempts(self, now_s: float, permitted: bool) -> None:
        for attempt in list(self._attempts):
            if not permitted and now_s < attempt.target.stamp_s:
                self._end(attempt, State.INHIBITED)
            elif now_s > attempt.target.stamp_s + (self._settings.feedback_s or _OBJECTION_S):
                self._end(attempt, self._unanswered())

    def _end(self, attempt: _Attempt, outcome: State) -> None:
        self._attempts.remove(attempt)
        scrap = attempt.scrap
        if outcome is State.PICKED:
            scrap.state = outcome
            return
        scrap.tried = [point for point in scrap.tried if point is not attempt.point]
        scrap.failures += outcome is State.FAILED
        if scrap.failures > self._settings.retries and scrap.state is not State.PICKED:
            scrap.state = State.FAILED

    def _account(self, owners: list[Scrap], behind: list[bool], in_line: list[bool], permitted: bool) -> None:
        """A scrap that the tool has passed gets its reason. It waits again if the machine backs up."""
        coming = {scrap for scrap, is_behind in zip(owners, behind, strict=True) if not is_behind}
        reachable = {scrap for scrap, is_in_line in zip(owners, in_line, strict=True) if is_in_line}
        for scrap in dict.fromkeys(owners):
            if scrap.tried:
                continue
            if scrap in coming:
                scrap.state = State.WAITING
                if scrap not in reachable:
                    scrap.hindrance = State.OUT_OF_REACH
                elif not permitted:
                    scrap.hindrance = State.INHIBITED
                elif scrap.hindrance is not State.TOOL_BUSY:
                    scrap.hindrance = None
            elif scrap.state is State.WAITING:
                unhindered = State.TOO_LATE if scrap in reachable else State.OUT_OF_REACH
                scrap.state = State.FAILED if scrap.failures else scrap.hindrance or unhindered

    def _speed_limit(self, distances_m: Floats) -> float:
        """The speed at which the tool can serve each coming scrap before it leaves."""
        if self._settings.min_speed_m_s is None or len(coming := np.sort(distances_m[distances_m > 0])) < 2:
            return math.inf
        limits = coming[1:] / (self.tool.service_s * np.arange(1.5, len(coming)))
        return max(self._settings.min_speed_m_s, float(limits.min()))
