"""Fixes that leave the track which odometry and the earlier fixes agree on."""

import math

from fieldbot_nav.position.filter import PlaceFilter

HOLD_S = 60.0
_STRAINED, _SURPRISE = 2.5, 4.5
"""In standard deviations."""
_RESTLESS_JUMPS, _RESTLESS_S = 4, 10.0
_CALMING_S = 15.0


class JumpGuard:
    """After a jump, either the old track or the new one is wrong.

    The place stays on the old one, and its accuracy covers both, until the fixes come back or have outlasted it.
    """

    def __init__(self, stamp_s: float) -> None:
        self._aside = 0j
        self._jumps_s: list[float] = []
        self._track_since_s = self._aside_since_s = self._stamp_s = stamp_s
        self._scatter_m, self._fixes_aside = 0.0, 0

    @property
    def doubt_m(self) -> float:
        """A single stray fix raises none."""
        return abs(self._aside) / 2 if self._fixes_aside > 1 else 0.0

    def add(self, track: PlaceFilter, antenna: complex, fix: complex, accuracy_m: float, stamp_s: float) -> None:
        self._scatter_m *= math.exp(-abs(stamp_s - self._stamp_s) / _CALMING_S)
        self._stamp_s = stamp_s
        track.expect(max(accuracy_m, self._scatter_m))
        miss, usual_m = track.miss(antenna, fix)
        if abs(miss) < _SURPRISE * usual_m and (abs(miss) <= abs(miss - self._aside) or abs(miss) < 2 * usual_m):
            self._settle()
        elif abs(miss - self._aside) >= _SURPRISE * usual_m:
            self._jump(track, miss)
        self._fixes_aside += bool(self._aside)
        if self._aside and stamp_s - self._aside_since_s > min(HOLD_S, self._aside_since_s - self._track_since_s):
            track.shift(self._aside)
            self._track_since_s = self._aside_since_s
            self._aside, self._fixes_aside = 0j, 0
        if self._jumps_s[-1:] != [stamp_s]:
            if abs(track.miss(antenna, fix - self._aside)[0]) > _STRAINED * usual_m:
                track.loosen()
            track.correct(antenna, fix - self._aside)

    def _jump(self, track: PlaceFilter, miss: complex) -> None:
        """When jump follows jump, the receiver is worse than it claims or the wheels spin: it starts afresh."""
        size_m = abs(miss - self._aside)
        if not self._aside:
            self._aside_since_s = self._stamp_s
        self._aside = miss
        self._jumps_s = [each for each in self._jumps_s if self._stamp_s - each < _RESTLESS_S] + [self._stamp_s]
        if len(self._jumps_s) >= _RESTLESS_JUMPS:
            self._scatter_m = max(size_m, abs(miss))
            track.lose(track.pose, 3 * self._scatter_m)
            track.expect(self._scatter_m)
            self._track_since_s = self._stamp_s
            self._settle()

    def _settle(self) -> None:
        self._aside, self._fixes_aside, self._jumps_s = 0j, 0, []
