"""A line of nozzles across the machine.

A valve opens by where the scrap is about to be, not by a timetable, so a change of speed needs no new plan.
"""

import numpy as np

from fieldbot_core.pickup_settings import SuctionSettings
from fieldbot_core.poses import Pose
from fieldbot_core.values import Floats, Valves
from fieldbot_nav.pickup.tool import TICK_S, Action, paths_in_base


def nozzle_positions(settings: SuctionSettings) -> Floats:
    y_m = settings.y_m + (np.arange(settings.nozzles) - (settings.nozzles - 1) / 2) * settings.pitch_m
    return np.column_stack([np.full(settings.nozzles, settings.x_m), y_m])


class SuctionBank:
    def __init__(self, settings: SuctionSettings) -> None:
        self._settings = settings
        half_width = settings.nozzles * settings.pitch_m / 2
        self.rear_m, self.front_m = settings.x_m - settings.pitch_m / 2, settings.x_m + settings.pitch_m / 2
        self.right_m, self.left_m = settings.y_m - half_width, settings.y_m + half_width
        self.service_s = settings.open_s / settings.max_open
        self._open_until_s, self._spare_until_s = np.full((2, settings.nozzles), -np.inf)
        """For scraps, and for hints."""
        self.takes_hints = settings.doubtful
        # Aim to have the scrap under the nozzle half-way through the pulse, and try for as long as it can be caught.
        self._delays_s = settings.valve_delay_s + np.linspace(0, settings.open_s / 2 + TICK_S / 2, 12)

    def act(self, pose: Pose, points: Floats, doubt_m: float, hints: int = 0) -> Action:
        settings, now_s, action = self._settings, pose.stamp_s, Action()
        for delay_s, index, y_m in self._due(pose, points):
            is_open, (nozzle, *beside) = self._open_until_s > now_s, self._nozzles(y_m, doubt_m)
            if index >= len(points) - hints:
                self._spare_until_s[[nozzle, *beside]] = now_s + settings.open_s
            elif is_open[nozzle] or is_open.sum() < settings.max_open:
                self._open_until_s[nozzle] = now_s + settings.open_s
                for each in beside:  # Half of the fan stays free for other scraps.
                    if (self._open_until_s > now_s).sum() < settings.max_open / 2:
                        self._open_until_s[each] = now_s + settings.open_s
            else:
                action.passed_over.append(index)
                continue
            action.picks.append((index, now_s + delay_s))
        is_open = self._open_until_s > now_s
        spare = np.flatnonzero((self._spare_until_s > now_s) & ~is_open)
        is_open[spare[: settings.max_open - is_open.sum()]] = True
        action.commands.append(Valves(now_s, tuple(is_open.tolist())))
        return action

    def halt(self) -> None:
        self._open_until_s[:] = self._spare_until_s[:] = -np.inf

    def _due(self, pose: Pose, points: Floats) -> list[tuple[float, int, float]]:
        """The points whose valve must open now, soonest first: the delay, number and y of each at its nozzle."""
        settings, delays = self._settings, self._delays_s
        x_m, y_m = pose.to_base(points).T
        fastest_m_s = abs(pose.speed_m_s) + abs(pose.yaw_rate_rad_s) * np.hypot(x_m, y_m)
        near = np.flatnonzero(np.abs(x_m - settings.x_m) < 1.1 * delays[-1] * fastest_m_s + settings.pitch_m / 2)
        if not len(near):
            return []
        due = []
        for index, path in zip(near.tolist(), paths_in_base(pose, points[near], delays).tolist(), strict=True):
            gaps = [abs(ahead_m - settings.x_m) for ahead_m, _ in path]
            moment, step_m = gaps.index(min(gaps)), abs(path[1][0] - path[0][0])
            still_nearing = moment == len(delays) - 1 and step_m > 1e-3
            within_m = step_m if still_nearing else max(settings.pitch_m / 3, step_m)
            if gaps[moment] <= within_m and self._nozzle(path[moment][1]) is not None:
                due.append((float(delays[moment]), index, path[moment][1]))
        return sorted(due)

    def _nozzles(self, y_m: float, doubt_m: float) -> list[int]:
        """The one that a scrap should pass under, and then those that it may."""
        nozzles = (self._nozzle(y_m + side * round(doubt_m, 3)) for side in (0, -1, 1))
        return [nozzle for nozzle in nozzles if nozzle is not None]

    def _nozzle(self, y_m: float) -> int | None:
        nozzle = int((y_m - self.right_m) // self._settings.pitch_m)
        return nozzle if 0 <= nozzle < self._settings.nozzles else None
