"""Which pass the machine is on or is heading for, and where it is from there: by odometry, rows and GNSS together."""

import math
from copy import deepcopy
from pathlib import Path

import shapely

from fieldbot_core.boundary import read_boundary
from fieldbot_core.causes import Cause, Reason
from fieldbot_core.poses import Pose
from fieldbot_core.position import Anchor
from fieldbot_core.progress import Way
from fieldbot_core.settings import Settings
from fieldbot_core.values import Lane
from fieldbot_nav.field.frames import inverse, out_of, place
from fieldbot_nav.field.outline import Outline
from fieldbot_nav.field.passes import Passes
from fieldbot_nav.field.reckoning import Reckoner
from fieldbot_nav.field.survey import Survey

_SURE_SHARE = 0.1
"""Of the row spacing: with a larger standard deviation, the surveyed line is not driven."""
_PARALLEL_RAD = math.radians(20)
_SAVED_EVERY_M = 20.0
_WORST_SDS, _NEAR_M = 3, 8.0


class Whereabouts:
    def __init__(self, settings: Settings, file: Path | None) -> None:
        self._settings, self._file = settings, file
        self._boundary = read_boundary(settings.field.boundary) if settings.field.boundary else None
        self._in_map: shapely.Polygon | None = None
        self.passes, self._survey = Passes.begin(settings, file), Survey()
        self._odometry, self._saved_x_m = Pose(0), 0.0
        self.reckoner = Reckoner(settings, self._odometry)
        self.is_known = False
        """The reckoner's pose means something. Until then, the machine is taken to stand at its current pass."""
        self._is_restored, self._has_rtk = self.passes.line is None, False

    def add_anchor(self, anchor: Anchor) -> None:
        if self._boundary and (self._survey.anchor is None or self._survey.anchor.origin != anchor.origin):
            self._in_map = self._boundary.in_map(anchor.origin)
        self._survey.add_anchor(anchor)

    def lose_odometry(self) -> None:
        self.is_known, self._survey.anchor = False, None

    def advance(self, odometry: Pose) -> None:
        self._odometry, survey = odometry, self._survey
        if not self.is_known:
            self.reckoner = Reckoner(self._settings, odometry)
        self.reckoner.advance(odometry)
        if not self._is_restored and self.passes.line and survey.in_map(odometry):
            self._restore(self.passes.line)
        had_rtk, self._has_rtk = self._has_rtk, survey.in_map(odometry) is not None
        if self._has_rtk and not had_rtk and self.is_known:
            survey.catch_up(self.reckoner.pose, self.reckoner.aside_sd_m, odometry)
        if (located := survey.locate(odometry)) and survey.anchor:
            if not self.is_known:
                self.reckoner.put(located, survey.anchor.accuracy_m, survey.anchor.heading_accuracy_rad)
            self.reckoner.add_place(located, survey.anchor.accuracy_m)
            self.is_known = True

    def note_row(self) -> None:
        """The reckoner has just been placed by rows in view."""
        self._survey.add_row(self.reckoner.pose, self._odometry)
        if abs(self.reckoner.pose.x_m - self._saved_x_m) > _SAVED_EVERY_M:
            self.save()

    def expects_rtk(self) -> bool:
        return self._survey.line is not None

    def is_surveyed(self) -> bool:
        """The pass's line can be driven without rows, and the boundary tells where it ends."""
        return self._in_map is not None and self._aside_sd_m() < _SURE_SHARE * self._settings.lane.row_spacing_m

    def outline(self) -> Outline | None:
        machine, pose = self._survey.in_map(self._odometry, math.inf), self.reckoner.pose
        if self._in_map is None or machine is None or self._survey.anchor is None:
            return None
        if self._survey.line and self.is_surveyed():
            return Outline(self._in_map, self._survey.line, pose.x_m, _WORST_SDS * self._aside_sd_m())
        sd_m = math.hypot(self._survey.anchor.accuracy_m, _NEAR_M * self._survey.anchor.heading_accuracy_rad)
        return Outline(self._in_map, out_of(machine, inverse(pose)), pose.x_m, _WORST_SDS * sd_m)

    def take(self, number: int, frame: Pose) -> None:
        """Makes that pass the current one."""
        self.reckoner.move_frame(frame)
        self._survey.move_frame(frame)
        self.passes.take(number, math.cos(frame.yaw_rad) < 0)
        self.is_known = True
        self.save()

    def nearest_pass(self, lane: Lane | None) -> tuple[int, Pose, Lane] | Reason | None:
        """The pass under the machine, its frame, and the line to follow: the lane, or else the surveyed one."""
        if not self.is_known and lane is None and self.passes.line is None:
            return self._by_bearing()
        if not self.is_known or (lane and self.reckoner.heading_sd_rad > _PARALLEL_RAD):
            return (self.passes.current, place(), lane) if lane else None
        if lane is None and not self.is_surveyed():
            return None
        road = out_of(self.reckoner.pose, place(0, lane.offset_m, lane.heading_rad) if lane else place())
        is_back = math.cos(road.yaw_rad) < 0
        if abs(math.remainder(road.yaw_rad, math.pi)) > _PARALLEL_RAD or (is_back and road.x_m < 0):
            return None  # Furrows along the headland, or out of the field.
        is_vague = self.reckoner.aside_sd_m > self.passes.width_m / 2
        number = self.passes.current if is_vague else self.passes.number_at(road.y_m)
        frame = place(road.x_m * is_back, self.passes.left_m(number), math.pi * is_back)
        if lane is None:
            (other := deepcopy(self.reckoner)).move_frame(frame)
            lane, road = other.line(), out_of(frame, other.pose)
        roads = round((frame.y_m - road.y_m) / self._settings.lane.row_spacing_m) * (-1 if is_back else 1)
        if roads and self._survey.locate(self._odometry) and self.is_surveyed():
            return Reason(Cause.WRONG_ROAD, details={"roads": abs(roads), "side": "left" if roads > 0 else "right"})
        return number, frame, lane

    def way(self) -> Way | None:
        entry = inverse(self.reckoner.pose)
        return Way(entry.x_m, entry.y_m, entry.yaw_rad, -self.reckoner.pose.y_m) if self.is_known else None

    def save(self) -> None:
        self._saved_x_m = self.reckoner.pose.x_m
        if self._is_restored:
            self.passes.line = self._survey.saved()
        if self._file:
            self.passes.save(self._file)

    def finish(self) -> None:
        """The next start begins the field anew."""
        if self._file:
            self._file.unlink(missing_ok=True)
        self._file = None

    def _aside_sd_m(self) -> float:
        return math.hypot(self.reckoner.aside_sd_m, self._survey.doubt_m(self.reckoner.pose.x_m))

    def _by_bearing(self) -> tuple[int, Pose, Lane] | None:
        """The first pass runs through wherever the machine is engaged."""
        if (bearing_deg := self._settings.field.bearing_deg) is None or self._in_map is None:
            return None
        self._survey.lay_out(self._odometry, bearing_deg)
        if (located := self._survey.locate(self._odometry)) is None:
            return None
        self.reckoner.put(located, 0.02, 0.02)
        return self.passes.current, place(), self.reckoner.line()

    def _restore(self, line: list[float]) -> None:
        """RTK may lock only once the machine is under way, and then tells whether it is on the pass that it left."""
        self._survey.restore(line)
        self._is_restored = True
        if self.is_known and (located := self._survey.locate(self._odometry)):
            number, is_back = self.passes.number_at(located.y_m), math.cos(located.yaw_rad) < 0
            own = out_of(located, inverse(self.reckoner.pose))
            self._survey.move_frame(place(own.x_m, self.passes.left_m(number), math.pi * is_back))
            self.passes.take(number, is_back)
