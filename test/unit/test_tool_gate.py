import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import CubicHermiteSpline

from fieldbot_core.causes import Cause
from fieldbot_core.poses import Pose
from fieldbot_core.values import Drive, PickTarget, Trajectory, Valves
from fieldbot_nav.pickup.gantry_motion import grip, home, move
from fieldbot_nav.safety.gate import PICKUP, SafetyGate
from fieldbot_nav.safety.inputs import Source
from fieldbot_nav.safety.tool_gate import ToolGate
from fieldbot_tools.bench.exact_drive import ExactDrive

from support import PATIENT, settings

ONE_OPEN, CLOSED = (True,) + (False,) * 11, (False,) * 12
GANTRY, MIDDLE = settings().gantry, np.array([-1.0, 0])


def engaged(tool="suction"):
    chosen = settings(PATIENT | {"pickup.tool": tool, "gate.max_age_s": 5, "gate.max_silence_s": 5})
    gate = SafetyGate(chosen, [Source(PICKUP)])
    gate.add_request(PICKUP, Drive(0, 1), 0)
    gate.poses.add(Pose(0))
    assert gate.engage(0) is None
    return gate, ToolGate(chosen, gate)


def homed():
    gate, tool = engaged("gantry")
    assert tool.request(home(0, GANTRY), 0)
    return gate, tool


def straight(times_s, *places):
    return Trajectory(
        1, np.array(times_s), np.pad(np.array(places, float), ((0, 0), (0, 1))), np.zeros((len(places), 3))
    )


def as_the_controller_follows(motion, until_s):
    """Places, speeds and accelerations of both axes, by SciPy's cubics."""
    spline = CubicHermiteSpline(motion.times_s, motion.positions[:, :2], motion.velocities[:, :2])
    return [spline(np.linspace(motion.times_s[0], until_s, 400), order) for order in range(3)]


def test_valves_pass_only_while_engaged_and_close_when_their_sender_falls_silent():
    gate, tool = engaged()
    assert tool.request(Valves(0, ONE_OPEN), 0) == [Valves(0, ONE_OPEN)]
    assert tool.idle(0.1) == []
    assert tool.idle(0.3) == [Valves(0.3, CLOSED)]
    tool.request(Valves(0.3, ONE_OPEN), 0.3)
    gate.disengage()
    assert tool.request(Valves(0.31, ONE_OPEN), 0.31) == []
    assert tool.idle(0.31) == [Valves(0.31, CLOSED)]


@pytest.mark.parametrize(
    ("command", "limit"),
    [
        (Valves(1, (True,) * 12), "suction.max_open"),
        (Valves(1, ONE_OPEN[:5]), "suction.nozzles"),
        (Valves(9, ONE_OPEN), "stamp"),
        (PickTarget(1, math.nan, 0), "finite numbers"),
        (PickTarget(math.nan, -1, 0), "finite numbers"),
        (PickTarget(1, 40, 0), "reach"),
        (PickTarget(60, -1, 0), "stamp"),
        (home(1, GANTRY), "pickup.tool"),
    ],
)
def test_a_command_beyond_the_banks_limits_stops_the_machine(command, limit):
    gate, tool = engaged()
    assert tool.request(PickTarget(1.1, -1, 0.3), 1)
    assert tool.request(command, 1) == []
    assert (gate.reason.cause, gate.reason.details["limit"]) == (Cause.TOOL_COMMAND, limit)


@pytest.mark.parametrize(
    ("command", "limit"),
    [
        (move(1, MIDDLE, np.array([-1.0, 2]), GANTRY), "reach"),
        (straight([0, 0.001], (-1, 0), (-0.5, 0.48)), "gantry.speed_m_s"),
        (straight([0.001], (-0.5, 0.48)), "gantry.speed_m_s"),
        (straight([0, 0.1], (-1, 0), (-1, 0.05)), "gantry.accel_m_s2"),
        (straight([0, 2], (-1, 0.4), (-1, 0.3)), "start"),
        (straight([0, 2, 1], (-1, 0), (-1, 0.1), (-1, 0.2)), "order of times"),
        (straight([0, math.nan], (-1, 0), (-1, 0.1)), "finite numbers"),
        (
            replace(straight([0, 1], (-1, 0), (-1, 0.4)), velocities=np.array([[0, 0, 0], [0, 0.5, 0]])),
            "rest at the end",
        ),
    ],
)
def test_a_trajectory_that_the_gantry_cannot_follow_stops_the_machine(command, limit):
    gate, tool = homed()
    assert tool.request(command, 1) == []
    assert (gate.reason.cause, gate.reason.details["limit"]) == (Cause.TOOL_COMMAND, limit)


def test_the_first_trajectory_may_not_assume_where_the_head_is():
    gate, tool = engaged("gantry")
    assert tool.request(move(0, MIDDLE, np.array([-1.0, 0.4]), GANTRY), 0) == []
    assert gate.reason.details["limit"] == "start"


@pytest.mark.parametrize("start", [(-1.5, 0.48), (-0.5, -0.48), (-1, 0.1)])
def test_a_head_that_is_not_centred_goes_home_within_its_limits(tmp_path, start):
    drive = ExactDrive(settings({"pickup.tool": "gantry"}), np.array([[3.0, 0.3]]), tmp_path / "map")
    (first,) = drive.step(1.0)
    late = straight([0.1, first.times_s[0]], start, first.positions[0, :2])
    _, speeds, accelerations = as_the_controller_follows(late, first.times_s[0])
    assert np.abs(speeds).max() <= GANTRY.speed_m_s
    assert np.abs(accelerations).max() <= GANTRY.accel_m_s2


@given(st.floats(-0.5, 0.5), st.floats(0.03, 0.48), st.floats(0, 1.2))
def test_a_stop_brakes_the_gantry_within_its_limits_and_the_hold_outlasts_a_late_delivery(x_m, y_m, share):
    gate, tool = homed()
    there = MIDDLE + np.array([x_m, y_m])
    motion = move(1, MIDDLE, there, GANTRY)
    assert tool.request(motion, 1) == [motion]
    gate.disengage()
    (hold,) = tool.idle(now_s := 1 + share * motion.times_s[-1])
    places, speeds, accelerations = as_the_controller_follows(hold, 0.5)
    assert places[0] == pytest.approx(motion.at(now_s)[0][:2])
    assert np.abs(accelerations).max() <= GANTRY.accel_m_s2 * 1.001
    assert np.abs(speeds[np.linspace(0, 0.5, 400) > 0.26]).max() < 1e-9
    assert places[:, 1].max() <= y_m + 1e-4
    assert hold.stamp_s + hold.times_s[-1] > now_s + 10


def test_a_stop_in_the_middle_of_a_grip_leaves_the_gripper_as_it_is():
    gate, tool = homed()
    assert tool.request(grip(1, MIDDLE, GANTRY), 1)
    gate.disengage()
    (hold,) = tool.idle(1.05)
    assert hold.positions[-1] == pytest.approx([-1, 0, 1])


def test_all_that_the_planner_sends_passes_the_gate_also_after_a_stop(tmp_path):
    chosen = settings(PATIENT | {"pickup.tool": "gantry"})
    film = np.array([[3.0, 0.3], [4.0, -0.45], [5.0, 0.45], [6.0, 0.05], [7.0, -0.3]])
    drive, gate = ExactDrive(chosen, film, tmp_path / "map"), SafetyGate(chosen, [])
    tool, passed = ToolGate(chosen, gate), []
    for step in range(450):
        now_s = drive.vehicle.pose.stamp_s
        if step in (0, 190):
            assert gate.engage(now_s) is None
        if step == 170:
            gate.disengage()
        for command in drive.step(1.0, permitted=gate.engaged):
            gate.poses.add(drive.vehicle.pose)
            passed.append(tool.request(command, drive.vehicle.pose.stamp_s) == [command])
        tool.idle(drive.vehicle.pose.stamp_s)
    assert len(passed) > 12
    assert all(passed)
