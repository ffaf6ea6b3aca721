"""Works a field: follow the row, run out until the tool is clear, lift, turn, enter the right road, lower.

SEEK     the driver engages on a pass                     -> ROW, or ENTRY from the headland
ROW      the axle is about to leave the rows              -> RUN_OUT
RUN_OUT  the tool is clear                                -> TURN, SEEK for a driver's turn, or DONE
         the rows go on after all                         -> ROW
TURN     the road is known                                -> ENTRY
ENTRY    the axle is in the rows                          -> ROW
any      it is off its path, or not sure of the road      -> SEEK

Each pass has a frame whose x is zero where its rows begin.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from fieldbot_core.causes import Cause, Reason
from fieldbot_core.errors import SetupError
from fieldbot_core.progress import Phase, Progress
from fieldbot_core.values import Drive, Lane
from fieldbot_nav.field.following import Follower, turning_speed_m_s
from fieldbot_nav.field.frames import within
from fieldbot_nav.field.headland import FIELD_DONE, Sequel
from fieldbot_nav.field.pass_line import ROAD_UNSURE, PassLine
from fieldbot_nav.field.turns import Turn, axle_aside_m
from fieldbot_nav.field.whereabouts import Whereabouts
from fieldbot_nav.lanes.navigator import LANE_LOST, NO_ODOMETRY, Guidance, Navigator, Sight
from fieldbot_nav.lanes.steering import ARRIVED_M, cautious_aim_m, speed_before

OFF_THE_PATH = Reason(Cause.OFF_THE_PATH)
_WORKING = (Phase.ENTRY, Phase.ROW, Phase.RUN_OUT)
_APPROACHING = (Phase.SEEK, Phase.TURN, Phase.ENTRY)
_RUN_OUT_M, _ROWS_GO_ON_M = 1.0, 2.0
_MOST_ASTRAY_M = 0.7
_LOOKS_FROM_M, _LOOKS_FROM_RAD = 12.0, math.radians(12)
_TYRE_AND_PLANT_M, _ENTRY_AIM = 0.2, 1.15


class Mission:
    def __init__(self, navigator: Navigator, file: Path | None = None) -> None:
        field = navigator.settings.field
        if field.headland_m is None:
            raise SetupError(f"field.turns is {field.turns}, so set field.headland_m: the bare ground beyond the rows")
        if field.turns == "auto" and not (field.passes or field.boundary):
            raise SetupError(
                "to turn by itself, the machine must know the field's width; set field.passes or field.boundary"
            )
        self._navigator, self.where = navigator, Whereabouts(navigator.settings, file)
        self._line = PassLine(navigator, self.where)
        self._phase, self._engaged = Phase.SEEK, False
        self._halt: Reason | None = None
        """Why it has handed over to the driver."""
        self._has_stopped = True
        self._sequel: Sequel | None = None
        self._follower: Follower | None = None

    def update(self, sight: Sight, engaged: bool) -> tuple[Guidance, Progress]:
        self._engaged, self._has_stopped = engaged, self._has_stopped or not engaged
        request: Drive | Reason = NO_ODOMETRY
        if sight.pose:
            self.where.advance(sight.pose)
            pose = self.where.reckoner.pose
            if self._phase in _APPROACHING and math.cos(pose.yaw_rad) > 0:
                sight = replace(sight, from_m=-pose.x_m)  # The model draws rows that it sees on into the headland.
            steps: dict[Phase, Callable[[Sight], Drive | Reason]] = {
                Phase.SEEK: self._seek,
                Phase.ROW: self._row,
                Phase.RUN_OUT: self._run_out,
                Phase.TURN: self._turn,
                Phase.ENTRY: self._entry,
                Phase.DONE: lambda _: FIELD_DONE,
            }
            request = steps[self._phase](sight)
        way = self.where.way() if self._phase in (Phase.SEEK, Phase.TURN) else None
        progress = Progress(sight.stamp_s, self._phase, self.where.passes.current + 1, self._phase in _WORKING, way)
        return Guidance(sight.stamp_s, self._line.lane, self._line.is_measured, request), progress

    def lose_odometry(self) -> None:
        self.where.lose_odometry()
        if self._phase is not Phase.DONE:
            self._hand_over(Reason(Cause.ODOMETRY_JUMPED))

    def _seek(self, sight: Sight) -> Drive | Reason:
        """The driver brings the machine to a pass, and engages it there."""
        found = self._line.seek(sight) if self._has_stopped else None
        if not isinstance(found, tuple):
            return found or self._halt or LANE_LOST
        number, frame, lane = found
        request = self._navigator.request(sight, replace(lane, ends=False), engaged=False)
        if self._engaged and isinstance(request, Drive):
            self.where.take(number, frame)
            self.where.reckoner.put_on(lane)
            self._phase, self._halt = Phase.ENTRY if self.where.reckoner.pose.x_m < -_RUN_OUT_M else Phase.ROW, None
        return request

    def _row(self, sight: Sight) -> Drive | Reason:
        lane, ending = self._line.follow(sight), self._line.ending
        if ending is None:
            return self._steer(sight, lane)
        if self.where.reckoner.pose.x_m > ending.edge.x_m - _RUN_OUT_M and isinstance(lane, Lane):
            self.where.reckoner.weigh_slide()
            self._phase, self._sequel = Phase.RUN_OUT, self._line.headland.sequel(ending, self.where.passes)
        return self._steer(sight, lane, math.hypot(self._turn_m_s, self._speed_before(ending.edge.x_m)))

    def _run_out(self, sight: Sight) -> Drive | Reason:
        assert self._sequel
        sequel, lane, ending = self._sequel, self._line.follow(sight, past_rows=True), self._line.ending
        if self._line.is_measured and (ending is None or ending.edge.x_m > sequel.lift_m + _ROWS_GO_ON_M):
            self._phase = Phase.ROW  # It was a gap.
        elif self._is_astray():  # A driver has begun the turn early.
            return self._lift(sight, replace(sequel, way=OFF_THE_PATH) if isinstance(sequel.way, Turn) else sequel)
        elif self.where.reckoner.pose.x_m >= sequel.lift_m and isinstance(lane, Lane):
            return self._lift(sight, sequel)
        stop_m = math.inf if isinstance(sequel.way, Turn) else sequel.lift_m + 4 * ARRIVED_M
        return self._steer(sight, lane, min(self._turn_m_s, self._speed_before(stop_m)))

    def _lift(self, sight: Sight, sequel: Sequel) -> Drive | Reason:
        if math.cos(sequel.entry.yaw_rad) < 0:
            self.where.passes.worked.add(self.where.passes.current)
        self._line.leave()
        if sequel.way is FIELD_DONE:
            self.where.finish()
            self._phase = Phase.DONE
            return FIELD_DONE
        self.where.take(sequel.number, sequel.entry)
        if isinstance(sequel.way, Reason):
            return self._hand_over(sequel.way)
        self._follower = Follower(within(sequel.entry, sequel.way.start), sequel.way.arcs, self._navigator.settings)
        self._phase = Phase.TURN
        return self._turn(sight)

    def _turn(self, sight: Sight) -> Drive | Reason:
        """Along the path, until the road is known. The front wheels never reach the rows before that."""
        assert self._follower
        pose = self.where.reckoner.at(self._navigator.latest)
        drive = self._follower.drive(pose, sight.stamp_s, self._navigator.settings, self.where.reckoner.line().slip)
        if self._follower.astray_m > _MOST_ASTRAY_M:
            return self._hand_over(OFF_THE_PATH)
        if self._follower.remaining_m > _LOOKS_FROM_M or abs(pose.yaw_rad) > _LOOKS_FROM_RAD:
            return drive
        top_m_s = self._speed_before(self._wheels_at_rows_m)
        if self._line.recognise(sight) or (top_m_s < drive.speed_m_s and self.where.is_surveyed()):
            self._phase = Phase.ENTRY
            return drive
        if top_m_s:
            return replace(drive, speed_m_s=min(drive.speed_m_s, top_m_s))
        awaits_rtk = self.where.expects_rtk() and pose.x_m < self._wheels_at_rows_m + _RUN_OUT_M
        return LANE_LOST if awaits_rtk else self._hand_over(ROAD_UNSURE)

    def _entry(self, sight: Sight) -> Drive | Reason:
        """Onto the line. The front wheels reach the rows only where they fit between them."""
        settings, lane, top_m_s = self._navigator.settings, self._line.follow(sight), self._turn_m_s
        if isinstance(lane, Lane) and self.where.reckoner.pose.x_m < self._wheels_at_rows_m:
            off_m = abs(lane.y_at(settings.vehicle.wheelbase_m) + axle_aside_m(settings))
            if off_m > max(settings.lane.row_spacing_m / 2 - _TYRE_AND_PLANT_M, ARRIVED_M):
                top_m_s = min(top_m_s, self._speed_before(self._wheels_at_rows_m))
        if self.where.reckoner.pose.x_m > 0:
            self._phase = Phase.ROW
        return self._steer(sight, lane, top_m_s) if top_m_s else self._hand_over(OFF_THE_PATH)

    def _steer(self, sight: Sight, lane: Lane | Reason, top_m_s: float = math.inf) -> Drive | Reason:
        if lane is ROAD_UNSURE or self._is_astray():
            return self._hand_over(lane if isinstance(lane, Reason) else OFF_THE_PATH)
        if isinstance(lane, Reason):
            return lane
        # Aimed at a nearer point, the front wheels would swing across the line as they come to the rows.
        entry_m = _ENTRY_AIM * self._navigator.settings.vehicle.wheelbase_m
        ahead_m = entry_m if self._phase is Phase.ENTRY else cautious_aim_m(lane)
        return self._navigator.request(sight, replace(lane, ends=False), self._engaged, top_m_s, ahead_m)

    def _is_astray(self) -> bool:
        """As when a driver has steered it out of its road."""
        settings, pose = self._navigator.settings, self.where.reckoner.pose
        is_aside = abs(pose.y_m - axle_aside_m(settings)) > 0.6 * settings.lane.row_spacing_m
        return abs(pose.yaw_rad) > 2 * _LOOKS_FROM_RAD or (
            is_aside and not (self._engaged and self._phase is Phase.ENTRY)
        )

    def _hand_over(self, reason: Reason) -> Reason:
        self._line.leave()
        self._phase, self._halt, self._has_stopped = Phase.SEEK, reason, False
        return reason

    @property
    def _turn_m_s(self) -> float:
        return turning_speed_m_s(self._navigator.settings)

    @property
    def _wheels_at_rows_m(self) -> float:
        return -self._navigator.settings.vehicle.wheelbase_m

    def _speed_before(self, x_m: float) -> float:
        """Zero once it is there."""
        left_m = x_m - self.where.reckoner.at(self._navigator.latest).x_m
        return speed_before(left_m, self._navigator.settings) if left_m > ARRIVED_M else 0.0
