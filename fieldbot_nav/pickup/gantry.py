"""A gripper on two axes.

The head moves to a spot on a scrap's path and closes as the scrap passes under it. It plans afresh whenever it is at
rest, so a change of speed or direction only moves the spot.
"""

import numpy as np

from fieldbot_core.pickup_settings import GantrySettings
from fieldbot_core.poses import Pose
from fieldbot_core.values import Floats, Trajectory
from fieldbot_nav.pickup.gantry_motion import grip, home, move, move_time
from fieldbot_nav.pickup.tool import TICK_S, Action, paths_in_base

_HORIZON_S = 4.0
_MOST_CANDIDATES = 8
_BEAM = 12
_SLACK_S = 3 * TICK_S
"""Time left between a move's end and the grip, for a tick's delay and a change of speed."""
_WAITS_S = np.arange(0, _SLACK_S + TICK_S, 0.001)


class Gantry:
    def __init__(self, settings: GantrySettings) -> None:
        self._settings = settings
        self.rear_m, self.front_m = settings.x_m - settings.length_m / 2, settings.x_m + settings.length_m / 2
        self.right_m, self.left_m = settings.y_m - settings.width_m / 2, settings.y_m + settings.width_m / 2
        typical_move_s = float(move_time(np.zeros(1), np.array([settings.width_m / 3]), settings))
        self.takes_hints = False
        self.service_s = typical_move_s + _SLACK_S + settings.grip_s + settings.cycle_s
        self._delays_s = settings.grip_s + np.arange(0, _HORIZON_S, TICK_S / 2)
        self._aim: Floats = np.zeros(2)
        self._motion: Trajectory | None = None
        """None while the head may be anywhere: at the start, and after a stop."""

    def act(self, pose: Pose, points: Floats, doubt_m: float, hints: int = 0) -> Action:
        settings, now_s = self._settings, pose.stamp_s
        if self._motion is None:
            self._motion = home(now_s, settings)
            return Action([self._motion])
        paths = paths_in_base(pose, points, self._delays_s)
        inside = np.asarray(((paths >= (self.rear_m, self.right_m)) & (paths <= (self.front_m, self.left_m))).all(-1))
        action = Action()
        if 0 <= now_s - self._motion.stamp_s < self._motion.times_s[-1]:
            others = np.linalg.norm(points - self._aim, axis=1) > settings.tolerance_m
            return Action(passed_over=np.flatnonzero(inside.any(axis=1) & others).tolist())
        head = self._motion.positions[-1, :2]
        leaving = np.argsort(-inside[:, ::-1].argmax(axis=1) + inside.argmax(axis=1) * 1e-3, kind="stable")
        candidates = [index for index in leaving.tolist() if inside[index].any()][:_MOST_CANDIDATES]
        first = self._first_pick(head, paths, inside, candidates)
        if first is None:
            return action
        index, moment = first
        spot, self._aim = paths[index, moment], points[index]
        if not self._is_under(head, spot):
            self._motion = move(now_s, head, spot, settings)
        elif (wait_s := self._wait_before_grip(pose, head, points[index])) is not None:
            self._motion = grip(now_s, head, settings, wait_s)
            action.picks.append((index, now_s + wait_s + settings.grip_s))
        else:
            return action
        action.commands.append(self._motion)
        return action

    def halt(self) -> None:
        self._motion = None

    def _first_pick(self, head: Floats, paths: Floats, inside: Floats, candidates: list[int]) -> tuple[int, int] | None:
        """The first step of the order that collects most, and of those the one that ends soonest: a beam search."""
        plans: list[tuple[float, Floats, list[tuple[int, int]]]] = [(0.0, head, [])]
        while True:
            longer = []
            for free_s, place, steps in plans:
                rest = [index for index in candidates if all(index != taken for taken, _ in steps)]
                spots = paths[rest]
                travel_s = np.where(self._is_under(place, spots), 0, move_time(place, spots, self._settings) + _SLACK_S)
                possible = inside[rest] & (self._delays_s >= free_s + travel_s + self._settings.grip_s - 1e-9)
                for index, moments in zip(rest, possible, strict=True):
                    if moments.any():
                        moment = int(moments.argmax())
                        if self._settings.order == "arrival":
                            return index, moment
                        longer.append(
                            (
                                self._delays_s[moment] + self._settings.cycle_s,
                                paths[index, moment],
                                [*steps, (index, moment)],
                            )
                        )
            if not longer:
                return plans[0][2][0] if plans[0][2] else None
            plans = sorted(longer, key=lambda plan: plan[0])[:_BEAM]

    def _is_under(self, head: Floats, spots: Floats) -> Floats:
        """Within half the tolerance: the other half is left for the map's error."""
        return np.asarray(np.linalg.norm(spots - head, axis=-1) <= self._settings.tolerance_m / 2)

    def _wait_before_grip(self, pose: Pose, head: Floats, point: Floats) -> float | None:
        """None until the grip is nearly due. Sent early, it waits neither for a tick nor for its own delivery."""
        path = paths_in_base(pose, point[None], self._settings.grip_s + _WAITS_S)[0]
        gaps = np.linalg.norm(path - head, axis=-1)
        nearest = int(np.argmax(gaps <= gaps.min() + 1e-3))
        is_due = _WAITS_S[nearest] <= _SLACK_S and gaps[nearest] <= self._settings.tolerance_m
        return float(_WAITS_S[nearest]) if is_due else None
