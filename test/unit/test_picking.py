import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fieldbot_core.values import PickTarget, Trajectory, Valves
from fieldbot_core.view import Slip
from fieldbot_nav.pickup.gantry_motion import move
from fieldbot_nav.pickup.looks import Look
from fieldbot_nav.pickup.store import query
from fieldbot_sim.litter import scatter
from fieldbot_sim.pick_judge import PickJudge
from fieldbot_tools.bench.exact_drive import ExactDrive, exact_boxes

from support import DOWN, QUICK_BRAKES, settings

both_tools = pytest.mark.parametrize("tool", ["suction", "gantry"])
SPARSE = [[3.0, 0.3], [4.5, -0.3], [6.0, 0.05]]


@pytest.fixture
def start(tmp_path):
    def make(film, tool="suction", changes=None):
        file = tmp_path / f"{len(list(tmp_path.iterdir()))}.sqlite"
        return ExactDrive(settings({"pickup.tool": tool} | (changes or {})), np.array(film), file)

    return make


def run(drive, seconds, speed=1.0, **how):
    return [command for _ in range(round(seconds / 0.02)) for command in drive.step(speed, **how)]


def states(drive):
    drive.picker.close()
    return [row["state"] for row in query(drive.picker.store.path, "SELECT state FROM scraps ORDER BY x_m, y_m")]


@both_tools
@pytest.mark.parametrize("speed", [0.4, 1.0, 1.8])
def test_picks_on_the_move_at_the_time_that_it_announces(start, tool, speed):
    drive, gaps = start(SPARSE, tool), []
    while drive.vehicle.pose.x_m < 8:
        for target in (command for command in drive.step(speed) if isinstance(command, PickTarget)):
            then = drive.vehicle.pose.after(target.stamp_s - drive.vehicle.pose.stamp_s)
            gaps.append(abs(then.to_base(np.array([target.x_m, target.y_m]))[0] + 1))
    assert drive.judge.picked.all()
    assert states(drive) == ["picked"] * 3
    assert len(gaps) == 3
    assert max(gaps) <= (0.03 if tool == "suction" else 0.53)


@pytest.mark.parametrize("late_s", [0, 0.04])
@pytest.mark.parametrize("x_m", [3.0, 3.012, 3.025])
def test_the_gripper_closes_on_the_scrap_between_two_ticks_and_when_its_command_is_late(start, x_m, late_s):
    drive = start([[x_m, 0.2]], "gantry")
    judge = PickJudge(np.array([[x_m, 0.2]]), settings({"pickup.tool": "gantry", "gantry.tolerance_m": 0.006}))
    while drive.vehicle.pose.x_m < 5:
        for command in drive.step(1.8):
            judge.command(command, command.stamp_s + late_s)
        judge.step(drive.vehicle.pose)
    assert judge.picked.all()


@both_tools
def test_picks_while_the_speed_keeps_changing(start, tool):
    drive = start(SPARSE, tool)
    while drive.vehicle.pose.x_m < 8:
        drive.step(1 + 0.5 * math.sin(2 * drive.vehicle.pose.stamp_s))
    assert drive.judge.picked.all()


@both_tools
def test_picks_on_a_bend(start, tool):
    drive = start([[8 * math.sin(angle), 8 - 8 * math.cos(angle) + 0.1] for angle in (0.3, 0.5)], tool)
    run(drive, 7, curvature_per_m=1 / 8)
    assert drive.judge.picked.all()


@both_tools
def test_a_stop_short_of_the_scrap_only_delays_the_pick(start, tool):
    drive = start([[3.0, 0.2]], tool, QUICK_BRAKES)
    run(drive, 3.2)
    assert not [command for command in run(drive, 5, speed=0) if isinstance(command, PickTarget)]
    run(drive, 3)
    assert drive.judge.picked.all()


@both_tools
def test_a_scrap_passed_while_inhibited_is_picked_in_reverse(start, tool):
    drive = start([[3.0, 0.2]], tool)
    assert run(drive, 6, permitted=False) == []
    assert drive.picker.map.scraps[0].state.value == "inhibited"
    run(drive, 6, speed=-0.6)
    assert drive.judge.picked.all()
    assert states(drive) == ["picked"]


@both_tools
def test_a_scrap_beside_the_tool_is_out_of_reach(start, tool):
    drive = start([[3.0, 0.56]], tool)
    run(drive, 6)
    assert states(drive) == ["out_of_reach"]


@both_tools
def test_a_scrap_whose_picture_comes_after_the_tool_has_passed_is_too_late(start, tool):
    drive = start([[4.0, 0.3]], tool, {"sim.camera_delay_s": 1.2})
    run(drive, 5, speed=3)
    assert states(drive) == ["too_late"]


@both_tools
@pytest.mark.parametrize("known", [True, False])
def test_slip_that_the_view_check_has_measured_is_allowed_for(start, tool, known):
    drive = start([[3.0, 0.3], [4.5, 0.0], [6.0, 0.4]], tool, {"suction.doubtful": False})
    drive.slip = Slip(along=0.04, aside=0.055)
    drive.picker.planner.slip = drive.slip if known else Slip()
    run(drive, 9)
    assert drive.judge.picked.tolist() == [known] * 3


@pytest.mark.parametrize(("y_m", "nozzles"), [(0.12, {7}), (0.15, {7, 8})])
def test_a_scrap_between_two_nozzles_opens_both(start, y_m, nozzles):
    valves = [command.open for command in run(start([[3.0, y_m]]), 6) if isinstance(command, Valves)]
    assert set(np.nonzero(valves)[1].tolist()) == nozzles


def test_no_more_valves_open_than_the_fan_allows(start):
    drive = start([[3.0, y_m] for y_m in (-0.36, -0.12, 0.12, 0.36)], changes={"suction.max_open": 2})
    commands = run(drive, 6)
    assert max(sum(command.open) for command in commands if isinstance(command, Valves)) == 2
    assert sorted(states(drive)) == ["picked", "picked", "tool_busy", "tool_busy"]
    assert drive.judge.picked.sum() == 2


def hint_at(drive, *places):
    """Boxes that are too weak for the map, where the camera of the standing machine sees them."""
    drive.step(0)
    pose = drive.vehicle.pose
    look = Look(pose.stamp_s, "", exact_boxes(np.array(places), 0.05, DOWN, pose), min_score=1.2)
    drive.picker.add_look(look, DOWN, pose.stamp_s, trusted=False)


@pytest.mark.parametrize(
    ("tool", "doubtful", "picked"), [("suction", True, True), ("suction", False, False), ("gantry", True, False)]
)
def test_spare_valves_open_for_a_weak_box_which_stays_off_the_map(start, tool, doubtful, picked):
    drive = start(np.empty((0, 2)), tool, {"suction.doubtful": doubtful})
    hint_at(drive, [0.6, 0.2])
    judge = PickJudge(np.array([[0.6, 0.2]]), settings({"pickup.tool": tool}))
    while drive.vehicle.pose.x_m < 2.5:
        for command in drive.step(2):
            assert not isinstance(command, PickTarget)
            judge.command(command, command.stamp_s)
        judge.step(drive.vehicle.pose)
    assert (judge.picked.tolist(), states(drive)) == ([picked], [])


def test_weak_boxes_take_no_valve_from_a_scrap(start):
    drive = start([[0.66, -0.36], [0.66, -0.12]], changes={"suction.max_open": 2})
    hint_at(drive, [0.6, 0.12], [0.6, 0.28], [0.6, 0.44])
    valves = np.array([command.open for command in run(drive, 3) if isinstance(command, Valves)])
    assert valves[:, 6:].any()
    assert valves.sum(axis=1).max() == 2
    assert drive.judge.picked.all()


def test_a_weak_box_under_a_standing_nozzle_gets_one_pulse(start):
    drive = start(np.empty((0, 2)), changes={"suction.x_m": 0.9})
    hint_at(drive, [0.9, 0.2])
    assert sum(any(command.open) for command in run(drive, 1, speed=0)) == 8


def test_the_valve_delay_is_allowed_for(start):
    drive = start(SPARSE, changes={"suction.valve_delay_s": 0.4, "suction.open_s": 0.04})
    run(drive, 6, speed=1.5)
    assert drive.judge.picked.all()


@pytest.mark.parametrize(("order", "picked"), [("arrival", [True, False, False]), ("best", [False, True, True])])
def test_the_gantry_gives_up_one_scrap_to_collect_two(start, order, picked):
    drive = start([[3.0, 0.4], [3.0, -0.4], [3.5, -0.4]], "gantry", {"gantry.order": order, "gantry.speed_m_s": 0.6})
    run(drive, 7)
    assert drive.judge.picked.tolist() == picked
    assert sorted(states(drive)) == sorted("picked" if each else "tool_busy" for each in picked)


def test_slowing_down_where_film_is_dense_collects_more(start):
    counts = []
    for slowest in (None, 0.3):
        drive = start(scatter(np.random.default_rng(1), 3, 9, 3), "gantry", {"pickup.min_speed_m_s": slowest})
        while drive.vehicle.pose.x_m < 11:
            drive.step(1.0)
        counts.append(drive.judge.picked.sum())
    assert counts[1] > 1.5 * counts[0]


@pytest.mark.parametrize(("answer", "tries", "state"), [(False, 2, "failed"), (None, 2, "failed"), (True, 1, "picked")])
def test_failed_picks_are_retried_a_bounded_number_of_times(start, answer, tries, state):
    drive, targets = start([[2.0, 0.1]], "gantry", {"pickup.feedback_s": 0.3}), 0
    for _ in range(700):
        for command in drive.step(0.4):
            targets += isinstance(command, PickTarget)
            if isinstance(command, PickTarget) and answer is not None:
                drive.picker.planner.report(command, answer)
    assert (targets, states(drive)) == (tries, [state])


def test_the_gantrys_trajectories_join_up(start):
    motions = [command for command in run(start(SPARSE, "gantry"), 8) if isinstance(command, Trajectory)]
    for first, second in itertools.pairwise(motions):
        assert second.stamp_s >= first.stamp_s + first.times_s[-1] - 1e-9
        assert second.positions[0] == pytest.approx(first.positions[-1])
    assert len(motions) >= 6


@given(st.floats(0.02, 1), st.floats(-1, 1))
def test_a_move_arrives_within_speed_and_acceleration(x_m, y_m):
    gantry = settings().gantry
    motion = move(0, np.zeros(2), np.array([x_m, y_m]), gantry)
    assert motion.positions[-1] == pytest.approx([x_m, y_m, 0])
    assert np.abs(motion.velocities).max() <= gantry.speed_m_s + 1e-9
    assert (
        np.abs(np.diff(motion.velocities, axis=0) / np.diff(motion.times_s)[:, None]).max() <= gantry.accel_m_s2 + 1e-6
    )
