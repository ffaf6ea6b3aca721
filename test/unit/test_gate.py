import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fieldbot_core.causes import Cause, Reason
from fieldbot_core.config import load_settings
from fieldbot_core.explanations import explain
from fieldbot_core.poses import Pose
from fieldbot_core.values import Drive, Valves
from fieldbot_nav.safety.gate import NAVIGATION, ODOMETRY, PICKUP, SafetyGate, State
from fieldbot_nav.safety.inputs import Source
from fieldbot_nav.safety.limits import steering_angle
from fieldbot_nav.safety.placement import Obstacle, Obstacles
from fieldbot_nav.safety.tool_gate import ToolGate

from support import VEHICLE, settings

PEOPLE = "people"
ONE_OPEN = (True,) + (False,) * 11
LOST = Reason(Cause.LANE_LOST)
VIEW = np.array([[3, 0], [90, 60], [90, -60]], np.float32)


def gate_for(chosen, sources):
    return SafetyGate(chosen, list(map(Source, sources)))


def people_at(stamp_s, *ahead_m):
    return Obstacles(stamp_s, tuple(Obstacle("person", 1, np.tile([3.0 + each, 0], (4, 1))) for each in ahead_m), VIEW)


def engaged_gate(changes=None, sources=(NAVIGATION,)):
    gate = gate_for(settings(changes), sources)
    for source in sources:
        gate.add_request(source, Drive(0, 1), 0)
    assert gate.engage(0) is None
    return gate


@pytest.mark.parametrize("name", VEHICLE)
def test_it_does_not_engage_on_the_stop_zone_of_a_guessed_machine(name):
    gate = gate_for(load_settings(None, VEHICLE | {name: None}), [NAVIGATION])
    gate.add_request(NAVIGATION, Drive(0, 1), 0)
    assert gate.engage(0) == Reason(Cause.VEHICLE_UNKNOWN, details={"settings": [name]})
    assert explain(gate.engage(0)).endswith(f"set {name}")


def test_a_tool_behind_a_driver_and_without_a_people_camera_needs_no_measurements():
    gate = gate_for(load_settings(), [PICKUP])
    gate.add_request(PICKUP, Drive(0, 1), 0)
    assert gate.engage(0) is None


def test_starts_disengaged():
    gate = gate_for(settings(), [NAVIGATION])
    gate.add_request(NAVIGATION, Drive(0, 1), 0)
    assert gate.command(0.1).speed_m_s == 0


def test_refuses_to_engage_without_a_lane_and_does_not_set_off_later():
    gate = gate_for(settings(), [NAVIGATION])
    assert explain(gate.engage(0)) == "nothing from navigation yet"
    gate.add_request(NAVIGATION, Drive(0, 1), 0)
    assert gate.command(0.1).speed_m_s == 0


@pytest.mark.parametrize(
    ("request_", "reason"),
    [
        (LOST, "no lane"),
        (Drive(-1, 1), "stale"),
        (Drive(9, 1), "future"),
        (Drive(0.2, 1, math.nan), "finite"),
    ],
)
def test_a_bad_request_stops_it_until_it_is_engaged_again(request_, reason):
    gate = engaged_gate()
    assert gate.command(0.1).speed_m_s > 0
    gate.add_request(NAVIGATION, request_, 0.15)
    assert gate.command(0.2).speed_m_s == 0
    assert reason in explain(gate.reason)
    gate.add_request(NAVIGATION, Drive(0.3, 1), 0.3)
    assert gate.command(0.3).speed_m_s == 0
    assert gate.engage(0.3) is None
    assert gate.command(0.4).speed_m_s > 0


def test_pickup_can_only_lower_the_speed():
    gate = engaged_gate({"vehicle.accel_m_s2": 100}, (NAVIGATION, PICKUP))
    gate.add_request(PICKUP, Drive(0, 0.4), 0)
    assert (gate.command(0.1).speed_m_s, gate.reason.cause) == (0.4, Cause.DENSE_FILM)
    gate.add_request(PICKUP, Drive(0.1, 5), 0.1)
    assert gate.command(0.2).speed_m_s == 1


@given(
    st.sampled_from(["ackermann", "differential"]),
    st.lists(st.tuples(st.floats(0.1, 9), st.floats(-3, 3)), min_size=30),
)
def test_commands_keep_to_the_machines_limits(kind, wishes):
    gate, vehicle, last = engaged_gate({"vehicle.kind": kind}), settings().vehicle, Drive(0)
    for step, wish in enumerate(wishes, 1):
        gate.add_request(NAVIGATION, Drive(step * 0.1, *wish), step * 0.1)
        command = gate.command(step * 0.1)
        now, before = (
            steering_angle(each, vehicle) if kind == "ackermann" else each.yaw_rate_rad_s for each in (command, last)
        )
        assert 0 < command.speed_m_s <= min(1, last.speed_m_s + 0.1) + 1e-9
        assert abs(now) <= math.radians(30) + 1e-9
        assert abs(now - before) <= math.radians(3 if kind == "ackermann" else 6) + 1e-9
        last = command


def test_someone_ahead_slows_the_machine_and_then_stops_it_and_its_tool_for_good():
    chosen = settings({"vehicle.accel_m_s2": 100})
    gate, states = gate_for(chosen, [NAVIGATION, PEOPLE]), []
    for step, ahead_m in enumerate([20, 5, 1, *[20] * 15], 1):
        now_s = step / 10
        gate.add_request(NAVIGATION, Drive(now_s, 1), now_s)
        gate.add_obstacles(PEOPLE, people_at(now_s, ahead_m), now_s)
        if step == 1:
            gate.engage(now_s)
        valves = ToolGate(chosen, gate).request(Valves(now_s, ONE_OPEN), now_s)
        states.append((gate.command(now_s + 0.05).speed_m_s, gate.state, bool(valves)))
    assert states[:2] == [(1, State.ENGAGED, True), (0.5, State.SLOWED, True)]
    assert set(states[2:]) == {(0, State.STOPPED, False)}
    assert (explain(gate.reason), gate.engage(now_s + 0.05)) == ("a person is in the stop zone", None)


def test_an_input_that_comes_too_seldom_is_refused():
    gate = gate_for(settings(), [NAVIGATION])
    for step in range(5):
        gate.add_request(NAVIGATION, Drive(step * 0.23, 1), step * 0.23)
    assert explain(gate.engage(4 * 0.23)) == "navigation is too slow: under 5 Hz"


def test_a_clock_that_jumps_back_stops_it_and_work_can_go_on_after():
    gate = engaged_gate()
    gate.command(0.1)
    assert (gate.command(-60).speed_m_s, gate.reason.cause) == (0, Cause.CLOCK_JUMPED)
    assert gate.engage(-60)
    gate.add_request(NAVIGATION, Drive(-59.9, 1), -59.9)
    assert gate.engage(-59.9) is None


def test_a_silent_emergency_stop_counts_as_pressed_if_it_has_a_heartbeat():
    gate = gate_for(settings({"gate.estop_heartbeat": True}), [])
    gate.emergency_stop(False, 0)
    assert gate.engage(0) is None
    assert not gate.permits(0.3)


SOURCES = (NAVIGATION, PICKUP, PEOPLE, ODOMETRY)
MISHAPS = ("silent", "repeated", "old", "future", "halt")
EVENTS = st.one_of(
    *[st.just(("engage", None))] * 2,
    *[st.just(("nothing", None))] * 2,
    st.tuples(st.sampled_from(MISHAPS), st.sampled_from(SOURCES)),
    st.tuples(st.sampled_from(["estop", "override"]), st.booleans()),
    st.tuples(st.sampled_from(["disengage", "person", "camera", "clock"]), st.none()),
)


@given(st.lists(st.tuples(EVENTS, st.integers(1, 8)), min_size=20, max_size=40))
def test_nothing_moves_unless_it_is_engaged_and_every_input_has_been_good_since(events):
    """Against a model that knows only when each input was last good. In the end, when all is well, it moves."""
    gate = gate_for(settings(), SOURCES)
    tool, now_s, allowed = ToolGate(settings(), gate), 100.0, False
    switches, stamps, arrivals = {}, dict.fromkeys(SOURCES, -math.inf), dict.fromkeys(SOURCES, -math.inf)
    for (kind, detail), steps in [*events, (("estop", False), 1), (("override", False), 30), (("engage", None), 2)]:
        for _ in range(steps):
            now_s += -50 if kind == "clock" else 0.05
            for source in SOURCES:
                mishap = kind if detail == source else None
                stamp_s = {"repeated": stamps[source], "old": now_s - 0.6, "future": now_s + 0.2}.get(mishap, now_s)
                if mishap != "silent" and math.isfinite(stamp_s):
                    if mishap == "halt" or source in (NAVIGATION, PICKUP):
                        gate.add_request(source, LOST if mishap == "halt" else Drive(stamp_s, 1), now_s)
                    elif source == PEOPLE:
                        gate.add_obstacles(source, people_at(stamp_s, *[1] * (kind == "person")), now_s)
                    else:
                        gate.add_pose(Pose(stamp_s), now_s)
                    if mishap != "halt" and stamp_s != stamps[source]:
                        stamps[source], arrivals[source] = stamp_s, now_s
            if kind in ("estop", "override"):
                switches[kind] = detail
                gate.emergency_stop(detail, now_s) if kind == "estop" else gate.override(detail)
            elif kind == "camera":
                gate.add_fault("front", Reason(Cause.CAMERA_BLACK), now_s)
            elif kind == "disengage":
                gate.disengage()
            elif kind == "engage":
                allowed = gate.engage(now_s) is None or allowed
            fresh = all(now_s - arrivals[each] <= 0.24 and -0.1 <= now_s - stamps[each] <= 0.5 for each in SOURCES)
            allowed &= (
                fresh and not any(switches.values()) and kind not in ("halt", "disengage", "person", "camera", "clock")
            )
            moves = gate.command(now_s).speed_m_s > 0, bool(tool.request(Valves(now_s, ONE_OPEN), now_s))
            assert allowed or moves == (False, False)
    assert moves == (True, True)
