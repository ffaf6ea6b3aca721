"""Odometry from a steering board's speed and heading. A fix that jumps does not move it."""

import cmath
import math
from collections import deque
from dataclasses import replace

import numpy as np

from fieldbot_core.poses import Pose
from fieldbot_core.position import Origin
from fieldbot_core.settings import Settings
from fieldbot_core.values import Fix
from fieldbot_machine.drivers.values import Sentence

_DAY_S, _CLOCK_MEMORY_S = 86400.0, 30.0
_STANDING_M_S = 0.05
"""A standing receiver reports some speed."""
_LONGEST_GAP_S = 2.0
_ODD_TURN_RAD, _ODD_TURN_RAD_S = math.radians(2), math.radians(30)
_AHEAD_MEMORY_M, _SURE_M, _STEERED_RAD, _STEERED_WEIGHT = 30.0, 0.15, math.radians(5), 5


class BoardOdometry:
    def __init__(self, settings: Settings) -> None:
        self._gnss, self._wheelbase_m = settings.gnss, settings.vehicle.wheelbase_m
        self._limit_s = settings.gate.max_silence_s
        self._clocks: deque[tuple[float, float]] = deque()
        """When each recent sentence came, and its time of day."""
        self._last: Sentence | None = None
        self._pose, self._stamp_s = Pose(-math.inf), -math.inf
        self._direction = _Direction()

    def add(self, sentence: Sentence, wheel_rad: float, now_s: float) -> Fix | None:
        """None for a sentence that comes twice, or after a later one."""
        stamp_s = self._stamp(sentence, now_s)
        elapsed_s = stamp_s - self._stamp_s
        if elapsed_s < 0.01 and self._stamp_s <= now_s:
            return None
        if self._last and 0 < elapsed_s <= _LONGEST_GAP_S:
            self._pose = self._reckoned(self._last, sentence, wheel_rad, elapsed_s)
        else:
            self._direction = _Direction()
        self._last, self._stamp_s = sentence, stamp_s
        self._pose = replace(self._pose, stamp_s=stamp_s - self._gnss.delay_s)
        return Fix(stamp_s, sentence.latitude_deg, sentence.longitude_deg, sentence.accuracy_m)

    def pose(self, now_s: float) -> Pose | None:
        """Carried on to now, since sentences come at only 10 Hz. None when the last is too old."""
        if not 0 <= now_s - self._stamp_s <= self._limit_s:
            return None
        return replace(self._pose.after(now_s - self._pose.stamp_s), stamp_s=now_s)

    def _stamp(self, sentence: Sentence, now_s: float) -> float:
        """When it would have come, had it been as quick as the quickest of late. So a late one counts as old."""
        self._clocks.append((now_s, sentence.time_of_day_s))
        while abs(now_s - self._clocks[0][0]) > _CLOCK_MEMORY_S:
            self._clocks.popleft()
        return min(came_s + math.remainder(sentence.time_of_day_s - own_s, _DAY_S) for came_s, own_s in self._clocks)

    def _reckoned(self, last: Sentence, sentence: Sentence, wheel_rad: float, elapsed_s: float) -> Pose:
        pose, steered = self._pose, math.tan(wheel_rad) / self._wheelbase_m
        turn, is_measured = pose.speed_m_s * steered * elapsed_s, False
        if last.yaw_rad is not None and sentence.yaw_rad is not None:
            measured = math.remainder(sentence.yaw_rad - last.yaw_rad, math.tau)
            # An IMU that restarts takes a new zero.
            if is_measured := abs(measured - turn) <= _ODD_TURN_RAD + _ODD_TURN_RAD_S * elapsed_s:
                turn = measured
        yaw_rate, speed = turn / elapsed_s, 0.0
        if sentence.speed_m_s < _STANDING_M_S:
            self._direction.stand()
        else:
            origin = Origin(last.latitude_deg, last.longitude_deg)
            step = complex(*origin.from_globe(np.array([sentence.longitude_deg, sentence.latitude_deg])))
            if abs(step) <= _SURE_M + 1.5 * sentence.speed_m_s * elapsed_s:
                hint = turn * steered if is_measured and abs(wheel_rad) > _STEERED_RAD else 0.0
                self._direction.add(step * cmath.rect(1, -pose.yaw_rad - turn / 2), hint)
            # In a turn, an antenna ahead of the axle also moves sideways, and one beside the centre on another radius.
            along = math.sqrt(max(sentence.speed_m_s**2 - (yaw_rate * self._gnss.x_m) ** 2, 0))
            speed = self._direction.sign * along + yaw_rate * self._gnss.y_m
        moved = replace(pose, speed_m_s=(pose.speed_m_s + speed) / 2, yaw_rate_rad_s=yaw_rate).after(elapsed_s)
        return replace(moved, speed_m_s=speed)


class _Direction:
    """Forwards or in reverse. The speed has no sign and the heading no known zero, so "ahead" has to be learnt.

    It is the way in which the machine has mostly gone. Turning as the wheels point, or against that, counts for more.
    """

    def __init__(self) -> None:
        self._ahead, self._run_m = 0j, 0.0

    @property
    def sign(self) -> float:
        return math.copysign(1, self._run_m)

    def stand(self) -> None:
        self._run_m = self.sign * min(abs(self._run_m), _SURE_M / 5)

    def add(self, step: complex, hint: float) -> None:
        """`step` is the antenna's, turned back by the yaw. A positive `hint` speaks for forwards."""
        weight = math.copysign(_STEERED_WEIGHT, hint) if hint else 1
        self._ahead = self._ahead * math.exp(-abs(step * weight) / _AHEAD_MEMORY_M) + step * weight
        along_m = (step * cmath.rect(1, -cmath.phase(self._ahead))).real
        self._run_m = min(max(self._run_m + along_m, -_SURE_M), _SURE_M)
