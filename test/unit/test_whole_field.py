"""The real navigation, position and gate in a closed loop, on computed masks."""

import json
import math
from dataclasses import asdict, replace

import numpy as np
import pytest

from fieldbot_core.causes import Cause
from fieldbot_core.config import changed
from fieldbot_core.progress import Phase, Progress
from fieldbot_core.values import Drive
from fieldbot_machine import topics
from fieldbot_nav.field.following import Follower
from fieldbot_nav.field.frames import place
from fieldbot_nav.field.paths import Arc, connections
from fieldbot_sim import gnss
from fieldbot_tools.bench.computed_drive import ComputedDrive
from fieldbot_tools.bench.turns import REAR_CAMERA

from support import SPACING_M, settings

FIELD = {"sim.scenario": "field", "field.passes": 2, "steering.speed_m_s": 2, "vehicle.width_m": 3.04}
RTK = {"sim.gnss.kind": "rtk", "sim.gnss.dropouts_per_min": 0, "sim.gnss.jumps_per_min": 0}
NIMBLE = {"vehicle.kind": "differential", "field.headland_m": 15}
FIRST_M, SECOND_M = 2 * SPACING_M, 6 * SPACING_M


class Field(ComputedDrive):
    def __init__(self, folder, changes):
        self.progress = []
        super().__init__(settings(FIELD | changes), folder)

    def start(self):
        super().start()
        self.runner.listen(topics.PROGRESS, self.progress.append)

    def until(self, is_due, **options):
        while not is_due():
            assert not self.world.over
            self.step(**options)

    def is_in(self, phase):
        return lambda: self.progress and self.progress[-1].phase is phase

    def drive_by_hand(self, arcs):
        """Returns whether the gate would have engaged anywhere in the headland."""
        follower, was_ready = Follower(self.world.truth, arcs, self.settings), False
        while follower.remaining_m > 0.2 or self.world.truth.speed_m_s:
            self.world.command = (
                follower.drive(self.world.truth, 0, self.settings) if follower.remaining_m > 0.2 else Drive(0)
            )
            self.step(engages=False)
            was_ready |= self.gate.is_ready and abs(math.sin(self.world.truth.yaw_rad)) > 0.5
        return was_ready


def causes(figures):
    return [stop["cause"] for stop in figures["stops"]]


def assert_well_worked(figures, turns=1):
    assert (figures["turns"], figures["turns_failed"], causes(figures)[-1]) == (turns, 0, "field_done")
    assert (figures["plants_run_over"], figures["outside_boundary_m"]) == (0, 0)
    assert figures["covered_share"] > 0.98
    assert figures["overlap_share"] < 0.02


@pytest.mark.parametrize(
    "changes",
    [{}, NIMBLE | {"field.side": "right", "lane.follow": "row"}, REAR_CAMERA | RTK | {"field.headland_m": 14}],
    ids=["camera and odometry", "differential", "reversing"],
)
def test_it_runs_out_lifts_turns_and_lowers_in_the_next_pass(tmp_path, changes):
    field = Field(tmp_path, changes)
    figures = field.finish()
    assert_well_worked(figures)
    states = [(each.phase.value, each.pass_number, each.tool_down) for each in field.progress]
    assert list(dict.fromkeys(states)) == [
        *[("seek", 1, False), ("row", 1, True), ("run_out", 1, True), ("turn", 2, False)],
        *[("entry", 2, True), ("row", 2, True), ("run_out", 2, True), ("done", 2, False)],
    ]
    turning = next(each for each in field.progress if each.next_pass)
    assert Progress.from_tree(json.loads(json.dumps(asdict(turning)))) == turning


def test_it_stops_short_of_the_rows_if_it_is_not_sure_of_the_road(tmp_path):
    figures = Field(tmp_path, NIMBLE | {"field.odometry_slip": 0.1}).finish()
    assert (causes(figures), figures["turns_failed"], figures["plants_run_over"]) == (["road_unsure"], 1, 0)


def test_the_score_notices_a_wrong_road(tmp_path):
    """The wheels slip far more than the settings admit."""
    figures = Field(tmp_path, NIMBLE | {"field.working_width_m": 9.2, "sim.slip": 0.08, "sim.seed": 1}).finish()
    assert figures["turns_failed"] == 1
    assert figures["wrong_roads"] or causes(figures) in (["road_unsure"], ["off_the_path"])


@pytest.mark.parametrize(("changes", "roads_off"), [({}, 0), (RTK, 1)])
def test_a_driver_is_shown_the_next_pass_and_engages_only_there(tmp_path, changes, roads_off):
    field = Field(tmp_path, {"field.turns": "driver", "sim.slant_deg": 0} | changes)
    field.until(lambda: field.gate.stops and not field.world.truth.speed_m_s)
    way, truth = field.progress[-1].next_pass, field.world.truth
    assert (field.gate.stops[0]["cause"], field.progress[-1].tool_down) == ("row_end", False)
    assert truth.x_m - 1 > 16  # The tool has left the rows.
    assert truth.to_odom(np.array([way.ahead_m, way.left_m])) == pytest.approx([16, SECOND_M], abs=1.5)

    goal = place(19, SECOND_M + roads_off * SPACING_M, math.pi)
    bulb = min(connections(truth, goal, 4), key=lambda arcs: sum(arc.length_m for arc in arcs))
    assert not field.drive_by_hand([*bulb, Arc(4)])
    assert field.progress[-1].next_pass.across_m == pytest.approx(roads_off * SPACING_M, abs=0.25)
    if roads_off:
        refusal = field.gate.status.refusal
        assert (refusal.cause, refusal.details) == (Cause.WRONG_ROAD, {"roads": 1, "side": "left"})
    else:
        field.world.has_arrived = False
        assert causes(field.finish()) == ["row_end", "field_done"]


def test_a_pass_counts_as_worked_if_the_driver_turns_off_during_the_run_out(tmp_path):
    field = Field(tmp_path, {"field.turns": "driver"})
    field.until(field.is_in(Phase.RUN_OUT))
    field.runner.call_service("engage", False)
    field.drive_by_hand([Arc(3, 0.25)])
    assert (field.progress[-1].phase, field.progress[-1].pass_number) == (Phase.SEEK, 2)


def test_it_resumes_after_a_stop_in_a_turn_and_after_a_night_in_a_row(tmp_path):
    field = Field(tmp_path, NIMBLE | {"field.name": "北 3", "pickup.map_folder": str(tmp_path)})
    field.until(lambda: field.world.truth.yaw_rad > 1.5)
    field.runner.call_service("engage", False)
    field.until(lambda: not field.world.truth.speed_m_s, engages=False)
    field.until(lambda: field.is_in(Phase.ROW)() and field.world.truth.x_m < 13)
    field.runner.call_service("engage", False)
    field.until(lambda: not field.world.truth.speed_m_s, engages=False)
    assert json.loads((tmp_path / "北 3.passes.json").read_text())["worked"] == [0]

    field.progress.clear()
    field.start()
    assert_well_worked(field.finish())
    assert {each.pass_number for each in field.progress} == {2}
    assert not list(tmp_path.glob("*.passes.json"))


def test_after_a_restart_rtk_tells_which_pass_it_is_on(tmp_path):
    field = Field(tmp_path, NIMBLE | RTK | {"field.name": "north", "pickup.map_folder": str(tmp_path)})
    field.until(lambda: field.world.truth.x_m > 12)
    field.runner.close()
    stored = (file := tmp_path / "north.passes.json").read_text()
    field = Field(tmp_path, NIMBLE | RTK | {"field.passes": 3, "sim.start_offset_m": 2 * 3.04, "sim.slant_deg": 0})
    file.write_text(stored)
    field.settings = changed(changed(field.settings, "field", name="north"), "pickup", map_folder=str(tmp_path))
    field.start()
    field.until(lambda: field.world.truth.x_m > 5)
    assert field.progress[-1].pass_number == 3


@pytest.mark.parametrize("changes", [RTK, {}])
def test_only_rtk_carries_it_through_a_long_gap(tmp_path, changes):
    field = Field(tmp_path, {"field.passes": 1, "sim.length_m": 45} | changes)
    while not field.world.over:
        field.step(sees_rows=not 15 < field.world.truth.x_m < 30)
    figures = field.finish()
    assert causes(figures) == (["field_done"] if changes else ["lane_lost"])
    assert figures["cross_track_max_m"] < 0.15


def test_with_a_bearing_rtk_works_parallel_lines_where_no_rows_show(tmp_path):
    east, north = np.diff(gnss.to_globe(np.array([[0, 0], [100, 0]])), axis=0)[0] * (math.cos(math.radians(44.3)), 1)
    bearing_deg = math.degrees(math.atan2(east, north)) % 360
    changes = {"field.bearing_deg": bearing_deg, "sim.start_offset_m": 0, "sim.start_heading_deg": 0}
    field = Field(tmp_path, NIMBLE | RTK | changes)
    while not field.gate.status.state.may_move:  # GNSS gives a heading only once the machine has moved.
        assert field.world.truth.x_m < 3
        field.world.command = Drive(0, 0.5)
        field.step(sees_rows=False)
    field.until(field.is_in(Phase.DONE), sees_rows=False)
    figures = field.finish()
    assert_well_worked(figures)
    assert figures["cross_track_max_m"] < 0.12


def test_rows_overrule_gnss(tmp_path, monkeypatch):
    """The fixes creep 30 cm aside, too slowly to pass for a jump."""
    to_globe = gnss.to_globe
    field = Field(tmp_path, RTK | {"field.passes": 1, "sim.length_m": 40})
    monkeypatch.setattr(
        gnss, "to_globe", lambda points: to_globe(points + np.array([0, 0.0075 * field.world.truth.x_m]))
    )
    figures = field.finish()
    assert figures["cross_track_p95_m"] < 0.05
    assert figures["offset_within_2_sd_share"] >= 0.9


@pytest.mark.parametrize("bare_m", [16, 7])
def test_it_steers_round_a_hole_only_over_bare_ground(tmp_path, bare_m):
    changes = {"field.passes": 1, "sim.length_m": 70, "sim.hole_m": 1, "field.headland_m": 15, "sim.headland_m": bare_m}
    figures = Field(tmp_path, RTK | changes | {"field.side_margin_m": 8}).finish()
    if bare_m > 15:
        assert_well_worked(figures)
    else:
        assert (causes(figures), figures["plants_run_over"], figures["outside_boundary_m"]) == (["no_turn"], 0, 0)


def test_a_jump_of_odometry_in_a_turn_hands_over_to_the_driver(tmp_path):
    field = Field(tmp_path, NIMBLE)
    field.until(lambda: field.world.truth.yaw_rad > 1)
    field.runner.send(topics.ODOM, replace(field.world.odometry, stamp_s=field.world.now_s + 0.01, x_m=99))
    assert causes(field.finish()) == ["odometry_jumped"]
    assert (field.progress[-1].phase, field.progress[-1].next_pass) == (Phase.SEEK, None)
