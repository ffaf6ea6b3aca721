"""A Kalman filter for the machine's place in `map`, from odometry and fixes.

Points are complex numbers. `turn` takes a step in `odom` to the same step in `map`: its angle is the angle between the
frames, and its length makes up for wheel slip. That keeps the filter linear, so it needs no first guess of the heading.
Every variance is that of one axis.
"""

import cmath
import math

import numpy as np

from fieldbot_core.poses import Pose, turn_between
from fieldbot_core.position import NO_HEADING_RAD
from fieldbot_core.values import Floats

_PLACE, _TURN, _DRIFT, _BIAS = range(4)
"""Drift is the change of the turn with each metre. Bias is the part of the fixes' error that changes slowly."""
_SLIP_M, _WANDER_RAD, _DRIFT_CHANGE = 0.02, 0.004, 5e-5
"""How far the place, the turn and the drift stray over one metre."""
_GRIP_CHANGE = 0.08
_DRIFT_RAD_M = 0.0015
_TURNING_ERROR = 0.025
"""Odometry misjudges a half turn by this share."""
_CREEP_RAD_S = 0.02
"""A standing machine that turns more slowly only has a drifting gyro."""
_BIAS_S = 30.0
_NOISE_SHARE, _TIMING_S = 0.3, 0.01
CRAB_RAD = 0.02
"""Fixes show where the machine goes. On a slope it points this much elsewhere."""
_LEAST_GROWTH = 0.01
_VAGUE_RAD = 0.35
_FAR_M = 1e4


def point(pose: Pose) -> complex:
    return complex(pose.x_m, pose.y_m)


class PlaceFilter:
    def __init__(self, pose: Pose, near: complex) -> None:
        self.pose = pose
        """The odometry that the state belongs to."""
        self._state = np.array([near, 0, 0, 0], complex)
        self._covariance = np.zeros((4, 4), complex)
        self._bias_m = self._best_m = self._crept_rad = 0.0
        self.lose(pose, _FAR_M)

    @property
    def place(self) -> complex:
        return complex(self._state[_PLACE])

    @property
    def accuracy_m(self) -> float:
        """A receiver can be off in the same way for hours, so no number of fixes is better than the best one."""
        return max(math.sqrt(self._covariance[_PLACE, _PLACE].real), self._best_m)

    @property
    def turn_rad(self) -> float:
        return cmath.phase(self._state[_TURN])

    @property
    def turn_accuracy_rad(self) -> float:
        spread, length = math.sqrt(self._covariance[_TURN, _TURN].real), min(abs(self._state[_TURN]), 1)
        return math.hypot(spread / length, CRAB_RAD) if spread < _VAGUE_RAD * length else NO_HEADING_RAD

    def move(self, pose: Pose) -> None:
        step, elapsed_s = point(pose) - point(self.pose), pose.stamp_s - self.pose.stamp_s
        ahead_m = (step * cmath.rect(1, -pose.yaw_rad)).real
        turned_rad, kept = turn_between(self.pose, pose), math.exp(-elapsed_s / _BIAS_S)
        crept_before = self._crept_rad
        creeps = abs(step) < 0.01 * elapsed_s and abs(turned_rad) < _CREEP_RAD_S * elapsed_s
        self._crept_rad = crept_before + turned_rad if creeps else 0.0
        turning = _TURNING_ERROR**2 * math.pi * abs(turned_rad) + max(self._crept_rad**2 - crept_before**2, 0)
        change = np.diag([1, 1, 1, kept]).astype(complex)
        change[_PLACE, _TURN], change[_TURN, _DRIFT] = step, ahead_m
        noise = np.array([_SLIP_M**2, _WANDER_RAD**2, _DRIFT_CHANGE**2, 0]) * abs(step)
        self._apply(change, noise + np.array([0, turning, 0, self._bias_m**2 * (1 - kept**2)]))
        self._best_m += _LEAST_GROWTH * abs(step)
        self.pose = pose

    def carry_over(self, before: Pose, after: Pose) -> None:
        """Odometry has jumped: these are the same pose in its old frame and in its new one."""
        self.move(before)
        back = cmath.rect(1, -turn_between(before, after))
        self._apply(np.diag([1, back, back, 1]), np.array([_SLIP_M**2, CRAB_RAD**2, 0, 0]))
        self.pose = after

    def lose(self, pose: Pose, within_m: float) -> None:
        """The machine may have gone that far, and may point anywhere."""
        self._apply(np.diag([1, 0, 0, 1]), np.array([within_m**2, 0.5, _DRIFT_RAD_M**2, 0]))
        self._best_m += within_m
        self.pose = pose

    def axle(self, lever: complex) -> complex:
        """`lever` leads to the antenna, in the base frame. Slip shortens the way driven, but not the machine."""
        if self.turn_accuracy_rad >= NO_HEADING_RAD:
            return self.place
        shortening = complex(self._state[_TURN]) - cmath.rect(1, self.turn_rad)
        return self.place + shortening * lever * cmath.rect(1, self.pose.yaw_rad)

    def loosen(self) -> None:
        """The grip may have changed, as when the implement is lowered."""
        self._covariance[_TURN, _TURN] += _GRIP_CHANGE**2

    def shift(self, by: complex) -> None:
        self._state[_PLACE] += by

    def expect(self, accuracy_m: float) -> None:
        """Fixes now claim this accuracy. Much better ones, as when RTK locks, have an error of their own."""
        if accuracy_m < self._bias_m / 2:
            self._apply(np.diag([1, 1, 1, 0]), np.array([0, 0, 0, accuracy_m**2]))
            self._bias_m = accuracy_m
        elif accuracy_m > self._bias_m:
            self._covariance[_BIAS, _BIAS] += accuracy_m**2 - self._bias_m**2
            self._bias_m = accuracy_m

    def miss(self, antenna: complex, fix: complex) -> tuple[complex, float]:
        """How far a fix lies from where the antenna, given in `odom`, is expected; and the usual size of that."""
        row = self._row(antenna)
        noise_m2 = (_NOISE_SHARE * self._bias_m) ** 2 + (_TIMING_S * self.pose.speed_m_s) ** 2
        return complex(fix - row @ self._state), math.sqrt((row @ self._covariance @ row.conj()).real + noise_m2)

    def correct(self, antenna: complex, fix: complex) -> None:
        miss, usual_m = self.miss(antenna, fix)
        gain = self._covariance @ self._row(antenna).conj() / usual_m**2
        self._state += gain * miss
        covariance = self._covariance - np.outer(gain, gain.conj()) * usual_m**2
        self._covariance = (covariance + covariance.conj().T) / 2
        self._best_m = min(self._best_m, self._bias_m)

    def _row(self, antenna: complex) -> Floats:
        return np.array([1, antenna - point(self.pose), 0, 1])

    def _apply(self, change: Floats, variances: Floats) -> None:
        self._state = change @ self._state
        self._covariance = change @ self._covariance @ change.conj().T + np.diag(variances)
