import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fieldbot_core.values import Drive, Halt, Valves
from fieldbot_nav.pickup.gantry_motion import move
from fieldbot_nav.safety.gate import NAVIGATION, PICKUP, SafetyGate
from fieldbot_nav.safety.limits import steering_angle
from fieldbot_nav.safety.tool_gate import ToolGate

from support import settings

ONE_OPEN, CLOSED = (True,) + (False,) * 11, (False,) * 12


def engaged_gate(changes=None, sources=(NAVIGATION,)):
    gate = SafetyGate(settings(changes), sources)
    for source in sources:
        gate.request(source, Drive(0, 1))
    assert gate.engage(0) is None
    return gate


def test_starts_disengaged():
    gate = SafetyGate(settings(), [NAVIGATION])
    gate.request(NAVIGATION, Drive(0, 1))
    assert gate.command(0.1).speed_m_s == 0


def test_refuses_to_engage_without_a_lane_and_does_not_set_off_later():
    gate = SafetyGate(settings(), [NAVIGATION])
    assert gate.engage(0) == "nothing from navigation yet"
    gate.request(NAVIGATION, Drive(0, 1))
    assert gate.command(0.1).speed_m_s == 0


@pytest.mark.parametrize(
    ("request_", "reason"),
    [
        (Halt("no lane"), "no lane"),
        (Drive(-1, 1), "stale"),
        (Drive(9, 1), "future"),
        (Drive(0.2, 1, math.nan), "finite"),
    ],
)
def test_a_bad_request_stops_it_until_it_is_engaged_again(request_, reason):
    gate = engaged_gate()
    assert gate.command(0.1).speed_m_s > 0
    gate.request(NAVIGATION, request_)
    assert gate.command(0.2).speed_m_s == 0
    assert reason in gate.stop_reason
    gate.request(NAVIGATION, Drive(0.3, 1))
    assert gate.command(0.3).speed_m_s == 0
    assert gate.engage(0.3) is None
    assert gate.command(0.4).speed_m_s > 0


def test_pickup_can_only_lower_the_speed():
    gate = engaged_gate({"vehicle.accel_m_s2": 100}, (NAVIGATION, PICKUP))
    gate.request(PICKUP, Drive(0, 0.4))
    assert gate.command(0.1).speed_m_s == 0.4
    gate.request(PICKUP, Drive(0, 5))
    assert gate.command(0.2).speed_m_s == 1


@given(
    st.sampled_from(["ackermann", "differential"]),
    st.lists(st.tuples(st.floats(0.1, 9), st.floats(-3, 3)), min_size=30),
)
def test_commands_keep_to_the_machines_limits(kind, wishes):
    gate, vehicle, last = engaged_gate({"vehicle.kind": kind}), settings().vehicle, Drive(0)
    for step, wish in enumerate(wishes, 1):
        gate.request(NAVIGATION, Drive(step * 0.1, *wish))
        command = gate.command(step * 0.1)
        now, before = (
            steering_angle(each, vehicle) if kind == "ackermann" else each.yaw_rate_rad_s for each in (command, last)
        )
        assert 0 < command.speed_m_s <= min(1, last.speed_m_s + 0.1) + 1e-9
        assert abs(now) <= math.radians(30) + 1e-9
        assert abs(now - before) <= math.radians(3 if kind == "ackermann" else 6) + 1e-9
        last = command


def test_valves_pass_only_while_engaged_and_close_when_their_sender_falls_silent():
    gate = engaged_gate(sources=[PICKUP])
    tool = ToolGate(settings(), gate)
    assert tool.request(Valves(0, ONE_OPEN), 0) == [Valves(0, ONE_OPEN)]
    assert tool.idle(0.1) == []
    assert tool.idle(0.3) == [Valves(0.3, CLOSED)]
    tool.request(Valves(0.3, ONE_OPEN), 0.3)
    gate.disengage()
    assert tool.request(Valves(0.31, ONE_OPEN), 0.31) == []
    assert tool.idle(0.31) == [Valves(0.31, CLOSED)]


def test_a_stop_holds_the_gantry_where_it_is():
    chosen, gate = settings({"pickup.tool": "gantry"}), engaged_gate(sources=[PICKUP])
    tool, motion = ToolGate(chosen, gate), move(0, np.array([-1.0, -0.4]), np.array([-1.0, 0.4]), chosen.gantry)
    assert tool.request(motion, 0) == [motion]
    gate.disengage()
    (hold,) = tool.idle(motion.times_s[-1] / 2)
    assert hold.positions == pytest.approx(np.array([[-1, 0, 0]]))


@pytest.mark.parametrize(
    "command", [Valves(0, (True,) * 12), move(0, np.array([-1.0, 0]), np.array([-1.0, 2]), settings().gantry)]
)
def test_a_command_beyond_the_tools_limits_stops_the_machine(command):
    gate = engaged_gate(sources=[PICKUP])
    assert ToolGate(settings(), gate).request(command, 0) == []
    assert "limits" in gate.stop_reason
