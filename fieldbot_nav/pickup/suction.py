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
        self._open_until_s = np.full(settings.nozzles, -np.inf)

    def act(self, pose: Pose, points: Floats, doubt_m: float) -> Action:
        settings, now_s, action = self._settings, pose.stamp_s, Action()
        # Aim to have the scrap under the nozzle half-way through the pulse, and try for as long as it can be caught.
        delays = settings.valve_delay_s + np.linspace(0, settings.open_s / 2 + TICK_S / 2, 12)
        paths = paths_in_base(pose, points, delays)
        gaps = np.abs(paths[..., 0] - settings.x_m)
        step_m = np.abs(paths[:, 1, 0] - paths[:, 0, 0])
        moments = gaps.argmin(axis=1)
        for index in np.argsort(moments, kind="stable").tolist():
            moment = moments[index]
            still_nearing = moment == len(delays) - 1 and step_m[index] > 1e-3
            nozzle = int((paths[index, moment, 1] - self.right_m) // settings.pitch_m)
            within_m = step_m[index] if still_nearing else max(settings.pitch_m / 3, step_m[index])
            if gaps[index, moment] > within_m or not 0 <= nozzle < settings.nozzles:
                continue
            is_open = self._open_until_s > now_s
            if is_open[nozzle] or is_open.sum() < settings.max_open:
                self._open_until_s[nozzle] = now_s + settings.open_s
                action.picks.append((index, now_s + float(delays[moment])))
                self._open_neighbours(paths[index, moment, 1], doubt_m, now_s)
            else:
                action.passed_over.append(index)
        action.commands.append(Valves(now_s, tuple((self._open_until_s > now_s).tolist())))
        return action

    def _open_neighbours(self, y_m: float, doubt_m: float, now_s: float) -> None:
        """The scrap may pass under the next nozzle. Half of the fan stays free for other scraps."""
        settings, doubt_m = self._settings, round(doubt_m, 3)
        for side_m in (-doubt_m, doubt_m):
            nozzle = int((y_m + side_m - self.right_m) // settings.pitch_m)
            if 0 <= nozzle < settings.nozzles and (self._open_until_s > now_s).sum() < settings.max_open / 2:
                self._open_until_s[nozzle] = now_s + settings.open_s

    def halt(self) -> None:
        self._open_until_s[:] = -np.inf
