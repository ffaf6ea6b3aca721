"""The line to steer along on a pass, and where it ends. Rows overrule GNSS, and the boundary overrules furrows."""

import math

from fieldbot_core.causes import Cause, Reason
from fieldbot_core.poses import Pose
from fieldbot_core.values import Lane
from fieldbot_nav.field.headland import Ending, Headland
from fieldbot_nav.field.row_ends import RowEnds
from fieldbot_nav.field.whereabouts import Whereabouts
from fieldbot_nav.lanes.fit import RoadFit
from fieldbot_nav.lanes.navigator import LANE_LOST, Navigator, Sight

ROAD_UNSURE = Reason(Cause.ROAD_UNSURE)
_SAME_SHARE, _SAME_RAD = 0.3, 0.06
_NEAREST_SHARE = 0.6
_BLIND_SHARE = 0.065
"""Of the row spacing: when RTK drops out in a gap, it stops and waits at this standard deviation."""
_SURE_PICTURES, _LEAST_VIEW = 3, 0.5
_CONTRARY_PICTURES, _FULL_VIEW = 10, 0.9
_ROWS_GO_ON_M, _GOING_ON_CELLS = 0.5, 14
_BENT_PER_M, _BEND_OVER_M = 0.003, 8.0
_REVIEWED_EVERY_M = 0.4


class PassLine:
    def __init__(self, navigator: Navigator, where: Whereabouts) -> None:
        self._navigator, self._tracker, self._where = navigator, navigator.tracker, where
        self._spacing_m = navigator.settings.lane.row_spacing_m
        self._ends = RowEnds(self._spacing_m)
        self.leave()

    def leave(self) -> None:
        self._tracker.forget()
        self._ends.forget()
        self._bend_per_m = self._seen_m = 0.0
        self.lane: Lane | None = None
        self.is_measured = False
        self.ending: Ending | None = None
        self.headland = Headland(self._navigator.settings, None)
        self._reviewed_m, self._recognised, self._contrary = math.inf, 0, 0

    def seek(self, sight: Sight) -> tuple[int, Pose, Lane] | Reason | None:
        """The pass under the machine, as it is driven about."""
        lane = self._tracker.update(sight.stamp_s, sight.fit, sight.pose)
        if lane and abs(lane.offset_m) > _NEAREST_SHARE * self._spacing_m:
            self._tracker.forget()
            lane = None
        found = self._where.nearest_pass(lane)
        self.lane = found[2] if isinstance(found, tuple) else lane if found else None
        self.is_measured = self._tracker.measured and self.lane is not None
        return found

    def recognise(self, sight: Sight) -> bool:
        """At the end of a turn: takes up the pass's road, once several pictures in a row leave no doubt of it."""
        reckoner, fit = self._where.reckoner, sight.fit
        if fit is None or sight.pose is None or fit.view_share < _LEAST_VIEW:
            return False
        self._recognised = self._recognised + 1 if reckoner.recognises(fit) else 0
        if self._recognised < _SURE_PICTURES:
            return False
        reckoner.add_rows(fit, after_turn=True)
        self._take_up(sight.stamp_s, sight.pose)
        return True

    def follow(self, sight: Sight, past_rows: bool = False) -> Lane | Reason:
        """The camera loses the rows some metres before their end, and odometry carries them on to there."""
        reckoner = self._where.reckoner
        if sight.is_remounted:
            reckoner.doubt()
        carries = bool(self.ending and self.ending.is_seen and reckoner.pose.x_m < self.ending.edge.x_m)
        if not self._tracker.has_lane:
            self._regain(sight)
        lane = self._tracker.update(sight.stamp_s, sight.fit if self._tracker.has_lane else None, sight.pose, carries)
        self.is_measured = self._tracker.measured
        if self._contrary >= _CONTRARY_PICTURES and not past_rows:
            return ROAD_UNSURE
        if lane and sight.fit and self.is_measured:
            self._add_rows(sight.fit, lane)
        if lane and self._is_bent and (self.is_measured or carries):
            reckoner.put_on(lane)
        if self.is_measured:
            self._where.note_row()
        self._review(lane)
        # The first and last metres of a row would give the lane a chance bend.
        is_reckoned = bool(lane) and (carries or reckoner.pose.x_m < 0) and not self._is_bent
        is_bridged = self._where.is_surveyed() and reckoner.aside_sd_m < _BLIND_SHARE * self._spacing_m
        if is_reckoned or (lane is None and (carries or past_rows or is_bridged)):
            lane = reckoner.line()
        self.lane = lane
        return self.lane or LANE_LOST

    @property
    def _is_bent(self) -> bool:
        return abs(self._bend_per_m) > _BENT_PER_M

    def _regain(self, sight: Sight) -> None:
        """Rows that come into view are the pass's if they lie on its line. Furrows at an angle are passed over."""
        reckoner, fit = self._where.reckoner, sight.fit
        if fit is None or sight.pose is None or fit.view_share < _LEAST_VIEW:
            return
        line = reckoner.line()
        road = fit.road_at(line.y_at(fit.x_m), self._navigator.settings.lane.follow)
        if abs(fit.line[1] - math.tan(line.heading_rad)) > _SAME_RAD + reckoner.heading_sd_rad or not fit.is_convincing(
            road
        ):
            return
        aside_m = abs(fit.line[0] + road * fit.spacing_m - line.y_at(fit.x_m))
        if aside_m > _SAME_SHARE * self._spacing_m:
            self._recognised, self._contrary = 0, self._contrary + (fit.view_share > _FULL_VIEW)
            return
        self._recognised, self._contrary = self._recognised + 1, 0
        if self._recognised >= _SURE_PICTURES:
            reckoner.put(reckoner.pose, max(reckoner.aside_sd_m, aside_m), reckoner.heading_sd_rad)
            self._take_up(sight.stamp_s, sight.pose)

    def _take_up(self, stamp_s: float, odometry: Pose) -> None:
        self._tracker.take_up(self._where.reckoner.line(), stamp_s, odometry)
        self._recognised = 0

    def _add_rows(self, fit: RoadFit, lane: Lane) -> None:
        reckoner, edge = self._where.reckoner, self._ends.edge()
        if lane.ends:
            self._ends.add(fit, reckoner.pose)
        elif edge:
            road = fit.road_at(lane.y_at(fit.x_m), self._navigator.settings.lane.follow)
            if fit.cells_near(road, edge.x_m + _ROWS_GO_ON_M - reckoner.pose.x_m) >= _GOING_ON_CELLS:
                self._ends.forget()
        else:
            share = min(abs(reckoner.pose.x_m - self._seen_m) / _BEND_OVER_M, 0.1)
            self._bend_per_m += share * (lane.curvature_per_m - self._bend_per_m)
        self._seen_m = reckoner.pose.x_m
        if not self._is_bent and (edge is None or lane.ends):
            reckoner.add_rows(fit)

    def _review(self, lane: Lane | None) -> None:
        x_m = self._where.reckoner.pose.x_m
        is_news = self.is_measured and bool(lane and lane.ends) and not (self.ending and self.ending.is_seen)
        if is_news or abs(x_m - self._reviewed_m) > _REVIEWED_EVERY_M:
            self.headland, self._reviewed_m = Headland(self._navigator.settings, self._where.outline()), x_m
            self.ending = self.headland.ending(self._ends.edge(), has_rows=lane is not None)
