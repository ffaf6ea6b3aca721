"""The board's driver and the real gate against the mock board, on a simulated clock."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fieldbot_core.causes import Cause
from fieldbot_core.poses import Pose, PoseHistory
from fieldbot_core.values import Adjustment, Drive
from fieldbot_machine import topics
from fieldbot_machine.drivers.agopengps import BoardStage
from fieldbot_machine.drivers.agopengps_messages import command, decode
from fieldbot_machine.graph import Surroundings
from fieldbot_machine.profiles import profile_graph
from fieldbot_machine.runner import LocalRunner
from fieldbot_machine.values import PictureSize
from fieldbot_nav.safety.gate import State

from mock_board import LATITUDE_DEG, LONGITUDE_DEG, LOOP_S, Firmware, Tractor, signed
from support import FRONT, FRONT_MOUNT, SPACING_M, settings, true_mask

BOARD = {"base.driver": "agopengps", "base.address": "127.0.0.1:1", "people.enabled": False, "view.enabled": False}
"""The link is replaced, so nothing is sent to this address."""
BOARDS = [(kind, control) for kind in ("teensy", "nano") for control in (None, "switch", "button")]
SENTENCE = "PANDA,123519.10,4807.038,S,01131.000,W,4,08,0.9,545.4,1.2,001.944,2705,-12,3,0"
PANDA = SENTENCE.split(",")


class Rig:
    """It is the driver's link. Each wire turns a datagram into those that arrive, each with its delay."""

    def __init__(self, kind="teensy", control=None, changes=None, start=None, heading="imu", sees=False):
        own = {"base.odometry": kind == "teensy", "front.hfov_deg": 70}
        self.settings = settings(BOARD | FRONT_MOUNT | own | (changes or {}))
        self.board = Firmware(kind, control)
        self.tractor = Tractor(self.settings, self.board, start, heading)
        self.to_board = self.from_board = lambda datagram: [(0, datagram)]
        self.curvature_per_m, self.now_s, self._sees, self._steps = 0.05, 1000.0, sees, 0
        self._outward, self._inward, self.poses, self.fixes = [], [], [], []
        graph = {each.name: each for each in profile_graph("tractor", self.settings)}
        base = replace(graph["base"], make=partial(BoardStage, True, link=lambda _: self))
        self.runner = LocalRunner([base, graph["gate"], *[graph["navigation"]] * sees], Surroundings(self.settings))
        self.runner.listen(topics.STATUS, partial(setattr, self, "status"))
        self.runner.listen(topics.ODOM, self.poses.append)
        self.runner.listen(topics.FIX, self.fixes.append)
        self.runner.advance(self.now_s)

    def send(self, datagram):
        self._outward += [(self.runner.now_s + delay_s, each) for delay_s, each in self.to_board(datagram)]

    def receive(self):
        return self._due(self._inward, self.runner.now_s)

    def close(self):
        pass

    def run(self, seconds):
        for _ in range(round(seconds / LOOP_S)):
            self.step_board()
            self.runner.advance(self.now_s)
            if not self.settings.base.odometry:
                self.runner.send(topics.ODOM, replace(self.tractor.pose, stamp_s=self.now_s))
            if self._steps % 4 == 0 and self._sees:
                self.runner.send(topics.Topic("road/picture_info", PictureSize), PictureSize(FRONT.lens.size))
                self.runner.send(topics.MASK, true_mask(replace(self.tractor.pose, stamp_s=self.now_s)))
            elif self._steps % 4 == 0:
                self.runner.send(topics.requests("navigation")[0], Drive(self.now_s, 1.0, self.curvature_per_m))
            self.runner.settle()

    def step_board(self):
        self.now_s, self._steps = round(self.now_s + LOOP_S, 3), self._steps + 1
        answers = [each for datagram in self._due(self._outward, self.now_s) for each in self.board.receive(datagram)]
        for datagram in answers + self.tractor.step():
            self._inward += [(self.now_s + delay_s, each) for delay_s, each in self.from_board(datagram)]

    def set_off(self, speed_m_s=1.0):
        self.tractor.speed_m_s = speed_m_s
        self.run(1.5)
        assert self.runner.call_service("engage", True) is None
        if self.board.control == "button" and self.board.kind == "nano":
            self.board.pin_closed = True
            self.run(0.05)
            self.board.pin_closed = False
        self.run(1)
        assert (self.status.state, self.board.has_the_wheel) == (State.ENGAGED, True)
        return self

    def time_to_stop(self, cause, patience_s=4):
        started_s = self.now_s
        while self.status.state.may_move and self.now_s - started_s < patience_s:
            self.run(LOOP_S)
        assert (self.status.state, self.status.reason.cause) == (State.STOPPED, cause)
        return self.now_s - started_s

    def stays_released(self):
        """Whatever was wrong is mended, and yet the wheel is the driver's until a person engages."""
        self.to_board = self.from_board = lambda datagram: [(0, datagram)]
        self.run(0.1)
        edges = self.board.edges
        for _ in range(30):
            self.run(0.1)
            assert not self.board.has_the_wheel
        assert (self.board.edges, self.status.state) == (edges, State.STOPPED)

    @staticmethod
    def _due(queue, now_s):
        due = sorted((each for each in queue if each[0] <= now_s + 1e-6), key=lambda each: each[0])
        queue[:] = [each for each in queue if each[0] > now_s + 1e-6]
        return [datagram for _, datagram in due]


def flipped(datagram):
    return [(0, datagram[:6] + bytes([datagram[6] ^ 0x10]) + datagram[7:])]


def test_a_command_is_the_boards_own_frame_with_left_negative():
    assert command(1.0, math.radians(5)).hex(" ") == "80 81 7f fe 08 24 00 01 0c fe ff 00 00 b3"
    assert command(-1.0, None)[5:10] == bytes([36, 0, 0, 0, 0])


def test_reads_both_kinds_of_sentence():
    sentence = decode(signed(PANDA))
    assert tuple(vars(sentence).values()) == pytest.approx(
        (45319.1, -48.1173, -11.516667, 0.02, 1.0, math.radians(-270.5)), abs=1e-4
    )
    assert decode(signed(["PAOGI", *PANDA[1:12], "270.50", *PANDA[13:]])) == sentence
    assert decode(signed([*PANDA[:12], "65535", "", "", ""])).yaw_rad is None


@pytest.mark.parametrize(
    ("field", "text"), [(6, "0"), (6, "6"), (11, ""), (11, "nan"), (2, "9900.0"), (3, "X"), (1, "")]
)
def test_a_sentence_without_a_measured_position_and_speed_is_dropped(field, text):
    assert decode(signed([*PANDA[:field], text, *PANDA[field + 1 :]])) is None


@given(st.data())
def test_a_changed_byte_or_a_cut_never_passes_for_something_else(data):
    whole = data.draw(st.sampled_from([signed(PANDA), *Firmware().receive(command(1, 0.1))]))
    at, change = data.draw(st.integers(0, len(whole) - 1)), data.draw(st.integers(1, 255))
    for spoilt in (whole[:at], whole[:at] + bytes([whole[at] ^ change]) + whole[at + 1 :]):
        assert decode(spoilt) in (None, decode(whole))


@pytest.mark.parametrize(("kind", "control"), BOARDS)
def test_steers_only_while_engaged_and_never_writes_settings(kind, control):
    rig = Rig(kind, control)
    rig.run(1)
    assert not rig.board.has_the_wheel
    rig.set_off()
    assert rig.board.angle_deg == pytest.approx(-math.degrees(math.atan(0.1)), abs=0.2)
    assert rig.board.speed_km_h == pytest.approx(3.6, abs=0.3)
    rig.runner.call_service("engage", False)
    rig.run(LOOP_S)
    assert not rig.board.has_the_wheel
    assert rig.board.kinds_received == {254}


@pytest.mark.parametrize(("kind", "control"), BOARDS)
def test_a_hand_on_the_wheel_ends_the_steering_until_a_person_engages(kind, control):
    rig = Rig(kind, control).set_off()
    rig.board.hand_on_wheel = True
    rig.run(0.05)
    rig.board.hand_on_wheel = False
    assert rig.time_to_stop(Cause.OVERRIDE) <= 0.1
    rig.stays_released()
    rig.set_off()


@pytest.mark.parametrize(("kind", "control"), [("teensy", "switch"), ("nano", "switch"), ("nano", "button")])
def test_says_so_when_the_steer_switch_is_off(kind, control):
    rig = Rig(kind, control)
    rig.board.pin_closed = False
    rig.run(1)
    assert rig.runner.call_service("engage", True) is None
    assert rig.time_to_stop(Cause.STEERING_OFF) < 0.7


@pytest.mark.parametrize(
    ("wire", "spoil"),
    [
        ("to_board", lambda _: []),
        ("from_board", lambda _: []),
        ("to_board", lambda datagram: [(0.4, datagram)]),
        ("from_board", lambda datagram: [(0.4, datagram)]),
        ("from_board", flipped),
        ("from_board", lambda datagram: [(0, datagram[:-3])]),
    ],
    ids=["lost out", "lost in", "late out", "late in", "garbled", "cut"],
)
@pytest.mark.parametrize("kind", ["teensy", "nano"])
def test_a_bad_link_stops_the_machine_for_good(kind, wire, spoil):
    rig = Rig(kind).set_off()
    setattr(rig, wire, spoil)
    assert rig.time_to_stop(Cause.LINK_LOST) <= 0.35
    assert rig.status.refusal.cause is Cause.LINK_LOST
    rig.run(0.5)
    rig.stays_released()
    rig.set_off()


def test_rides_out_single_lost_doubled_and_garbled_datagrams():
    rig, counts = Rig().set_off(), {}

    def poor(datagram):
        counts[datagram[:4]] = count = counts.get(datagram[:4], 0) + 1
        return [[], [(0, datagram)], flipped(datagram), [(0, datagram), (0.3, datagram)], [(0.01, datagram)]][count % 5]

    rig.from_board = poor
    rig.run(10)
    assert rig.status.state is State.ENGAGED
    assert all(later.stamp_s > earlier.stamp_s for earlier, later in zip(rig.fixes, rig.fixes[1:], strict=False))


def test_a_delay_that_creeps_up_is_seen_by_the_sentences_own_time():
    rig = Rig().set_off()
    started_s = rig.now_s
    rig.from_board = lambda datagram: [((rig.now_s - started_s) / 20, datagram)]
    assert 2 < rig.time_to_stop(Cause.NO_SPEED) < 4


@pytest.mark.parametrize("down_s", [0, 2])
@pytest.mark.parametrize("kind", ["teensy", "nano"])
def test_a_board_that_restarts_does_not_go_on_steering(kind, down_s):
    """It takes the first command after its start for an engagement."""
    rig = Rig(kind).set_off()
    mended, rig.to_board = rig.to_board, lambda _: []
    rig.run(down_s)
    rig.board.restart()
    rig.board.loop()
    rig.tractor.imu_zero_deg, rig.to_board = 0, mended
    rig.time_to_stop(Cause.LINK_LOST if down_s else Cause.OVERRIDE, 0.15)
    rig.stays_released()
    assert abs(rig.poses[-1].yaw_rad - rig.tractor.pose.yaw_rad) < math.radians(1)


@pytest.mark.parametrize("gate_runs", [True, False], ids=["it starts under an engaged gate", "the gate hangs"])
def test_the_driver_does_not_steer_without_hearing_the_gate_throughout(gate_runs):
    rig = Rig("nano")
    stage = BoardStage(True, Surroundings(rig.settings), lambda _: rig)
    steered = []
    for step in range(40):
        rig.step_board()
        rig.step_board()
        rig.runner.now_s = now_s = rig.now_s
        list(stage.listen(now_s))
        stage.add_pose(Pose(now_s, speed_m_s=1), now_s)
        if gate_runs or not 20 <= step < 30:
            stage.add_command(Drive(now_s, 1), now_s)
            stage.add_engaged(gate_runs or step > 5, now_s)
        (request,) = stage.tick(now_s)
        steered.append(rig.board.has_the_wheel)
    assert (steered[19], any(steered[25:])) == (not gate_runs, False)
    assert (request.cause, request.source) == (Cause.SILENT, "gate")


def test_releases_at_exit_and_for_an_emergency_stop():
    for end in (lambda runner: runner.close(), lambda runner: runner.send(topics.ESTOP, True)):
        rig = Rig().set_off()
        end(rig.runner)
        rig.runner.advance(rig.now_s + 0.02)
        rig.step_board()
        assert not rig.board.has_the_wheel


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"speed_m_s": 1.7}, Cause.TOO_FAST),
        ({"speed_m_s": -1.0}, Cause.WRONG_DIRECTION),
        ({"has_fix": False}, Cause.NO_SPEED),
    ],
)
def test_lets_go_when_it_cannot_steer_what_the_driver_does(change, cause):
    rig = Rig().set_off()
    vars(rig.tractor).update(change)
    rig.time_to_stop(cause)
    rig.stays_released()


def test_the_speed_limit_follows_the_working_speed():
    rig = Rig()
    rig.runner.send(topics.ADJUSTMENT, Adjustment(rig.now_s, 2.0, 0.0))
    rig.set_off(2.8)
    rig.tractor.speed_m_s = 3.3
    rig.time_to_stop(Cause.TOO_FAST)


def test_a_tick_that_follows_a_late_one_does_not_hide_the_engagement():
    rig = Rig("nano")
    stage = BoardStage(True, Surroundings(rig.settings), lambda _: rig)
    for engaged in (False, False, True, True):
        stage.add_pose(Pose(rig.now_s, speed_m_s=1), rig.now_s)
        stage.add_command(Drive(rig.now_s, 1), rig.now_s)
        stage.add_engaged(engaged, rig.now_s)
        list(stage.listen(rig.now_s))
        for early_s in (0.001, 0):
            stage.tick(rig.now_s - early_s)
        rig.step_board()
        rig.step_board()
        rig.runner.now_s = rig.now_s
    assert rig.board.has_the_wheel


def test_a_halt_with_the_wheels_at_rest_and_a_start_from_full_lock_are_no_faults():
    rig = Rig()
    rig.board.angle_deg = 30
    rig.set_off()
    rig.tractor.speed_m_s = 0
    rig.run(2)
    rig.curvature_per_m = -0.2
    rig.run(5)
    assert rig.board.angle_deg < 0
    rig.tractor.speed_m_s = 1
    rig.run(3)
    assert (rig.status.state, round(rig.board.angle_deg)) == (State.ENGAGED, 22)


def test_holds_the_row_and_stops_when_the_steering_jams():
    rig = Rig(start=Pose(0, 0, 2 * SPACING_M + 0.1, 0), sees=True).set_off()
    rig.run(8)
    assert rig.status.state is State.ENGAGED
    assert abs(rig.tractor.pose.y_m - 2 * SPACING_M) < 0.03
    rig.board.angle_deg, rig.tractor.is_jammed = 2.0, True
    assert rig.time_to_stop(Cause.STEERING_STUCK) < 3
    assert abs(rig.tractor.pose.y_m - 2 * SPACING_M) < 0.1
    rig.stays_released()


@pytest.mark.parametrize("heading", ["imu", "dual", None])
def test_odometry_follows_a_turn_a_halt_and_reversing_across_midnight_and_a_jump_of_the_fix(heading):
    rig = Rig(changes={"gnss.x_m": 1.5, "gnss.y_m": 0.4}, heading=heading)
    for speed_m_s, angle_deg, seconds in ((0, 0, 1), (1.5, 0, 4), (1.5, -20, 6), (0, 0, 2), (-0.8, 10, 4), (0, 0, 2)):
        rig.tractor.speed_m_s, rig.board.angle_deg = speed_m_s, angle_deg
        rig.tractor.fix_error_m += 2
        rig.run(seconds)
        assert rig.poses[-1].speed_m_s == pytest.approx(speed_m_s, abs=0.08)
    history, truth = PoseHistory(), rig.tractor.pose
    for pose in rig.poses:
        history.add(pose)  # It raises on a jump.
    assert np.diff([pose.stamp_s for pose in rig.poses]).max() < 0.05
    assert math.hypot(pose.x_m - truth.x_m, pose.y_m - truth.y_m) < (0.2 if heading else 0.6)  # Of 18 m.
    assert abs(pose.yaw_rad - truth.yaw_rad) < math.radians(0.5 if heading else 3)
    first = rig.fixes[0]
    assert (first.latitude_deg, first.longitude_deg) == pytest.approx((LATITUDE_DEG, LONGITUDE_DEG), abs=1e-4)


@pytest.mark.parametrize(("angle_deg", "ahead_s"), [(0, 5), (15, 0)])
def test_learns_which_way_is_ahead_after_backing_out_of_the_shed(angle_deg, ahead_s):
    rig = Rig()
    rig.tractor.speed_m_s, rig.board.angle_deg = -1.0, angle_deg
    rig.run(3)
    if ahead_s:
        rig.tractor.speed_m_s = 1.0
        rig.run(ahead_s)
    assert rig.poses[-1].speed_m_s == pytest.approx(rig.tractor.speed_m_s, abs=0.08)
