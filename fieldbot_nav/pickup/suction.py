"""A line of nozzles across the machine.

A valve opens by where the scrap is about to be, not by a timetable, so a change of speed needs no new plan.
"""

from collections.abc import Iterator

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

    def act(self, pose: Pose, points: Floats, doubt_m: float, hints: int = 0) -> Action:
        settings, now_s, action = self._settings, pose.stamp_s, Action()
        for index, y_m, delay_s in self._due(pose, points):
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

    def _due(self, pose: Pose, points: Floats) -> Iterator[tuple[int, float, float]]:
        """The points whose valve must open now, soonest first: the number of each, and its y and delay at the nozzle."""
        settings = self._settings
        # Aim to have the scrap under the nozzle half-way through the pulse, and try for as long as it can be caught.
        delays = settings.valve_delay_s + np.linspace(0, settings.open_s / 2 + TICK_S / 2, 12)
        paths = paths_in_base(pose, points, delays)
        gaps = np.abs(paths[..., 0] - settings.x_m)
        step_m, moments = np.abs(paths[:, 1, 0] - paths[:, 0, 0]), gaps.argmin(axis=1)
        still_nearing = (moments == len(delays) - 1) & (step_m > 1e-3)
        near = np.flatnonzero(gaps.min(axis=1) <= np.maximum(step_m, settings.pitch_m / 3 * ~still_nearing))
        for index in sorted(near.tolist(), key=moments.__getitem__):
            if self._nozzle(y_m := float(paths[index, moments[index], 1])) is not None:
                yield index, y_m, float(delays[moments[index]])

    def _nozzles(self, y_m: float, doubt_m: float) -> list[int]:
        """The one that a scrap should pass under, and then those that it may."""
        nozzles = (self._nozzle(y_m + side * round(doubt_m, 3)) for side in (0, -1, 1))
        return [nozzle for nozzle in nozzles if nozzle is not None]

    def _nozzle(self, y_m: float) -> int | None:
        nozzle = int((y_m - self.right_m) // self._settings.pitch_m)
        return nozzle if 0 <= nozzle < self._settings.nozzles else None
