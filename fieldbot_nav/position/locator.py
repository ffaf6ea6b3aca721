"""Odometry, fixes and tilt in; the anchor of `odom` in `map` out."""

import cmath
import math
from collections import deque
from dataclasses import replace

import numpy as np

from fieldbot_core.errors import OdometryJumpError
from fieldbot_core.poses import MAX_GAP_S, Pose, PoseHistory, turn_between
from fieldbot_core.position import Anchor, Origin
from fieldbot_core.position_settings import GnssSettings
from fieldbot_core.values import Fix
from fieldbot_nav.position.antenna import Antenna
from fieldbot_nav.position.filter import PlaceFilter, point
from fieldbot_nav.position.jumps import JumpGuard
from fieldbot_nav.position.localiser import OtherLocaliser

EVERY_S = 0.1
_FIRST_FIXES = 3
_BEST_M, _WORST_M = 0.01, 100.0
_NOWHERE_DEG = 0.01
"""A receiver that has no position yet may say 0°, 0°."""
WAIT_S = 1.0
_FASTEST_M_S, _LONGEST_GAP_S = 10.0, 1000.0
_SAME_M, _SAME_RAD = 0.3, 0.1
_FAR_M = 50_000.0


def is_usable(fix: Fix) -> bool:
    on_globe = abs(fix.latitude_deg) <= 90 and abs(fix.longitude_deg) <= 360
    return on_globe and math.hypot(fix.latitude_deg, fix.longitude_deg) > _NOWHERE_DEG and fix.accuracy_m <= _WORST_M


class Locator:
    def __init__(self, settings: GnssSettings) -> None:
        self._delay_s = settings.delay_s
        self.antenna, self.other = Antenna(settings), OtherLocaliser()
        self._poses = PoseHistory()
        self._waiting: deque[Fix] = deque(maxlen=50)
        self._origin: Origin | None = None
        self._track: PlaceFilter | None = None
        self.jumps = JumpGuard(0.0)
        self.last_fix: Fix | None = None
        """The newest that was used."""
        self._fixed_at, self._fixes = 0j, 0
        self.lacks_odometry = False
        """At the time of the newest fix."""

    def add_fix(self, fix: Fix) -> None:
        if is_usable(fix):
            self._waiting.append(replace(fix, stamp_s=fix.stamp_s - self._delay_s))

    def add_pose(self, pose: Pose) -> Anchor | None:
        """Gives an anchor every `EVERY_S` from the first fixes on, and at once when odometry jumps."""
        broke = self._add_to_history(pose)
        latest = self._poses.latest
        assert latest
        if self._track and not broke:
            if latest.stamp_s - self._track.pose.stamp_s < EVERY_S - 1e-3:
                return None
            self._track.move(latest)
        while self._waiting and not 0 < self._waiting[0].stamp_s - latest.stamp_s < WAIT_S:
            self._use(self._waiting.popleft(), latest)
        return self._anchor() if self._fixes >= _FIRST_FIXES else None

    def _add_to_history(self, pose: Pose) -> bool:
        """Returns whether odometry has broken off. After a gap, it may have gone on or begun anew."""
        last, jumped = self._poses.latest, False
        try:
            self._poses.add(pose)
        except OdometryJumpError:
            jumped = True
        if last is None or self._track is None:
            return False
        elapsed_s = pose.stamp_s - last.stamp_s
        if not jumped and -MAX_GAP_S < elapsed_s <= MAX_GAP_S:
            return False
        due = last.after(elapsed_s)
        if jumped:
            self._track.carry_over(due, pose)
        elif elapsed_s > 0 and abs(point(due) - point(pose)) < _SAME_M and abs(turn_between(due, pose)) < _SAME_RAD:
            return False
        else:
            self._track.lose(pose, _FASTEST_M_S * (elapsed_s if elapsed_s > 0 else _LONGEST_GAP_S))
            self._poses = PoseHistory()
            self._poses.add(pose)
            self.jumps = JumpGuard(pose.stamp_s)
        self.other = OtherLocaliser()
        return True

    def _use(self, fix: Fix, latest: Pose) -> None:
        pose = self._poses.at(fix.stamp_s)
        self.lacks_odometry = pose is None
        if pose is None or self._is_repeat(fix, pose):
            return
        if self._track is None or self._origin is None or abs(self._track.place) > _FAR_M:
            self._origin, self._track = Origin(fix.latitude_deg, fix.longitude_deg), PlaceFilter(latest, 0j)
            self.jumps, self.other, self._fixes = JumpGuard(fix.stamp_s), OtherLocaliser(), 0
        place = complex(*self._origin.from_globe(np.array([fix.longitude_deg, fix.latitude_deg])))
        antenna, lean_m = self.antenna.in_odom(pose)
        self.jumps.add(self._track, antenna, place, math.hypot(max(fix.accuracy_m, _BEST_M), lean_m), fix.stamp_s)
        self.last_fix, self._fixed_at, self._fixes = fix, point(pose), self._fixes + 1

    def _is_repeat(self, fix: Fix, pose: Pose) -> bool:
        """Some drivers go on sending the last place when the receiver has lost the sky."""
        if (last := self.last_fix) is None:
            return False
        same_place = (fix.latitude_deg, fix.longitude_deg) == (last.latitude_deg, last.longitude_deg)
        return fix.stamp_s == last.stamp_s or (same_place and abs(point(pose) - self._fixed_at) > _BEST_M)

    def _anchor(self) -> Anchor:
        track, origin = self._track, self._origin
        assert track
        assert origin
        pose, shift = track.pose, track.axle(self.antenna.lever) - point(track.pose) * cmath.rect(1, track.turn_rad)
        own = Anchor(
            pose.stamp_s,
            Pose(pose.stamp_s, shift.real, shift.imag, track.turn_rad),
            origin.latitude_deg,
            origin.longitude_deg,
            math.hypot(track.accuracy_m, self.jumps.doubt_m),
            track.turn_accuracy_rad,
            pose.x_m,
            pose.y_m,
        )
        return self.other.preferred(own)
