"""Where drivers run and where they must not, the ros2_control samples, and the doctor's look at the links."""

import math
import subprocess
import sys
import threading
from contextlib import closing
from functools import partial
from types import SimpleNamespace

import pytest

from fieldbot_core.causes import Cause
from fieldbot_core.errors import InputError
from fieldbot_core.jobs import profile_jobs
from fieldbot_core.pictures import write_picture
from fieldbot_core.poses import Pose
from fieldbot_core.schema import read_tree
from fieldbot_core.values import Drive, Valves
from fieldbot_machine import topics
from fieldbot_machine.drivers.agopengps_messages import HELLO, command, decode
from fieldbot_machine.drivers.board_link import BoardLink
from fieldbot_machine.drivers.wiring import JOINTS, VALVE_PULSES
from fieldbot_machine.graph import Surroundings
from fieldbot_machine.plans import plan_profile
from fieldbot_machine.profiles import profile_graph
from fieldbot_machine.ros.forms import form_of
from fieldbot_machine.runner import LocalRunner
from fieldbot_nav.safety.gate import State
from fieldbot_tools.doctor.links import board_findings, check_links
from fieldbot_tools.rehearsal_plans import plan_replay, plan_simulation

from mock_board import Firmware, Port, Tractor
from mock_relays import Bank
from support import FRONT_MOUNT, PATIENT, ROOT, as_options, field_picture, settings

ALONE = {"people.enabled": False, "view.enabled": False}


@pytest.fixture
def port():
    with closing(Port()) as own:
        yield own


@pytest.fixture
def bank():
    with closing(Bank()) as own:
        yield own


@pytest.mark.parametrize(
    "address", ["127.0.0.1", "127.0.0.1:0", "127.0.0.1:70000", ":8888", "a b:1", "[::1]:8888", None]
)
def test_a_board_needs_a_whole_address(address):
    with pytest.raises(InputError, match=r"base\.address.*HOST:PORT"):
        settings({"base.driver": "agopengps", "base.address": address})


@pytest.mark.parametrize("changes", [{"vehicle.kind": "differential"}, {"pickup.tool": "gantry"}])
def test_a_driver_that_does_not_fit_the_machine_is_refused_before_anything_starts(port, bank, changes):
    with pytest.raises(InputError, match=next(iter(changes))):
        plan_profile("film_recovery", settings(port.settings | {"relays.address": bank.address} | changes))


def test_nothing_of_a_driver_is_loaded_or_started_unless_it_is_set():
    code = (
        "import sys; from fieldbot_core.settings import Settings; from fieldbot_machine.plans import plan_profile; "
        "print(*plan_profile('film_recovery', Settings()).nodes, *sys.modules)"
    )
    names = set(subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split())
    assert "gate" in names
    assert not names & {"base", "relays", "pymodbus", "fieldbot_machine.drivers.agopengps"}


def test_no_driver_runs_in_a_simulation_or_a_replay(port, bank, tmp_path, fieldbot):
    changes = port.settings | {"relays.address": bank.address, "front.hfov_deg": 70} | FRONT_MOUNT | ALONE
    chosen = settings(changes | {"topics.pick/valve_trajectory": "/valves"})
    (tmp_path / "pictures").mkdir()
    write_picture(tmp_path / "pictures/1.png", field_picture())
    assert {"base", "relays"} <= set(plan_profile("film_recovery", chosen).nodes)
    for plan in (
        plan_simulation(chosen, "", tmp_path / "a"),
        plan_replay(chosen, "", tmp_path / "b", tmp_path / "pictures", "tractor"),
    ):
        assert not {"base", "relays"} & set(plan.nodes)
        assert not {"base.address", "relays.address", "topics.pick/valve_trajectory"} & set(
            plan.nodes["gate"].parameters
        )
    fieldbot("replay", tmp_path / "pictures", "--out", tmp_path / "c", *as_options(changes))
    for wiring in profile_graph("film_recovery", chosen):
        if wiring.name in ("base", "relays"):
            with pytest.raises(InputError, match="no driver runs"):
                wiring.make(Surroundings(chosen, folder=tmp_path))
    assert (port.receive(), bank.writes) == ([], [])


def test_a_port_in_use_is_named(port):
    with closing(BoardLink(settings(port.settings).base)), pytest.raises(InputError, match="close AgIO"):
        BoardLink(settings(port.settings).base)


def test_while_a_person_steers_the_board_only_gives_odometry(port):
    chosen = settings(port.settings | ALONE | {"steering.enabled": False})
    (wiring,) = (each for each in profile_graph("film_recovery", chosen) if each.name == "base")
    runner = LocalRunner([wiring], Surroundings(chosen))
    for step in range(20):
        runner.advance(step / 20)
        runner.send(topics.ENGAGED, step > 2)
    runner.close()
    assert set(port.receive()) == {HELLO}


@pytest.mark.parametrize(
    ("wheel", "cause"),
    [
        (lambda wanted, _: wanted, None),
        (lambda wanted, last: last + (wanted - last) * 0.1, None),
        (lambda *_: 0.0, Cause.STEERING_STUCK),
        (lambda wanted, _: -wanted, Cause.STEERING_STUCK),
        (lambda wanted, _: wanted + 0.08, Cause.STEERING_STUCK),
        (lambda *_: math.nan, Cause.BAD_INPUT),
        (lambda *_: None, Cause.SILENT),
    ],
    ids=["prompt", "lagging", "stuck", "wired backwards", "offset", "not a number", "silent"],
)
def test_a_ros_base_whose_wheels_do_not_follow_stops_the_machine(wheel, cause):
    chosen = settings(ALONE, ROOT / "config/ackermann_controller.yaml")
    graph = [each for each in profile_graph("tractor", chosen) if each.name in ("base", "gate")]
    runner, seen = LocalRunner(graph, Surroundings(chosen)), SimpleNamespace(drive=Drive(0), angle=0.0)
    runner.listen(topics.STATUS, partial(setattr, seen, "status"))
    runner.listen(topics.CMD_VEL, partial(setattr, seen, "drive"))
    for step in range(200):
        runner.advance(now_s := 1000 + step / 20)
        runner.send(topics.ODOM, Pose(now_s, step / 20, speed_m_s=1))
        runner.send(topics.requests("navigation")[0], Drive(now_s, 1, 0.1 * math.sin(step / 40)))
        seen.angle = wheel(math.atan(2 * seen.drive.curvature_per_m), seen.angle) if step > 10 else 0.0
        names = ["wheel"] + chosen.base.steering_joints * (seen.angle is not None)
        message = SimpleNamespace(name=names, position=[9.0, seen.angle, seen.angle])
        runner.send(JOINTS, form_of(JOINTS.name, chosen).read(message, None))
        if step == 10:
            assert runner.call_service("engage", True) is None
    assert seen.status.state is (State.STOPPED if cause else State.ENGAGED)
    assert (seen.status.reason and seen.status.reason.cause) is cause


@pytest.mark.parametrize("distribution", ["jazzy", "humble"])
@pytest.mark.parametrize("sample", ["ackermann_controller", "diff_drive_controller"])
def test_the_samples_fit_each_other_and_every_controller_stops_by_itself(sample, distribution):
    chosen = settings(config=ROOT / f"config/{sample}.yaml")
    tree = read_tree(ROOT / f"config/ros2_control/{distribution}.yaml")
    base, valves = (
        tree[chosen.topics[name].split("/")[1]]["ros__parameters"] for name in ("cmd_vel", VALVE_PULSES.name)
    )
    assert 2 / chosen.gate.rate_hz < base.get("reference_timeout", base.get("cmd_vel_timeout")) <= 0.2
    assert base.get("use_stamped_vel", distribution == "jazzy") is chosen.gate.stamped
    assert base.get("steering_joints_names", base.get("front_wheels_names")) == chosen.base.steering_joints
    assert VALVE_PULSES in profile_graph("film_recovery", chosen)[-1].outputs
    message = form_of(VALVE_PULSES.name, chosen).write(Valves(5, (True,) + (False,) * 11), chosen)
    assert (message["joint_names"], valves["interpolation_method"]) == (valves["joints"], "none")
    assert [(point["time_from_start"]["nanosec"] / 1e9, sum(point["positions"])) for point in message["points"]] == [
        (0, 1),
        (0.2, 1),
        (0.25, 0),
    ]


def findings(changes, running=None):
    chosen = settings(PATIENT | changes)
    return list(check_links(profile_jobs("film_recovery", chosen), chosen, running or {}))


def test_the_doctor_asks_both_links_and_moves_nothing(port, bank):
    firmware, done = Firmware("nano"), threading.Event()
    firmware.angle_deg = -4

    def answer():
        while not done.wait(0.01):
            port.serve(firmware)

    (thread := threading.Thread(target=answer)).start()
    board, relays = findings(port.settings | {"base.odometry": False, "relays.address": bank.address})
    done.set()
    thread.join()
    assert (board.level, relays.level, "4.0° to the left" in board.text) == ("ok", "ok", True)
    assert (firmware.kinds_received, bank.writes) == ({200}, [])


def test_the_doctor_names_links_that_are_down(port, bank):
    bank.switch_off()
    board, relays = findings(port.settings | {"relays.address": bank.address})
    assert (board.level, relays.level) == ("error", "error")
    assert port.settings["base.address"] in board.text
    assert bank.address in relays.text


def test_the_doctor_gives_the_delay_that_a_running_driver_measures(bank):
    up, delay = findings({"relays.address": bank.address}, {"relays": (None, {"delay (s)": "0.045"})})
    assert (up.level, delay.level, delay.fix) == ("ok", "warning", "set relays.delay_s to 0.045")


@pytest.mark.parametrize(
    ("change", "every", "asked", "words"),
    [
        ({}, 1, HELLO, None),
        ({}, 2, HELLO, "5.0 Hz"),
        ({"has_fix": False}, 1, HELLO, "no position"),
        ({"heading": None}, 1, HELLO, "no IMU"),
        ({}, 1, command(0, None), "another program"),
    ],
)
def test_the_doctor_judges_what_a_board_sends(port, change, every, asked, words):
    tractor = Tractor(chosen := settings(port.settings), Firmware())
    vars(tractor).update(change)
    datagrams = tractor.firmware.receive(asked) + [each for _ in range(240) for each in tractor.step()][::every]
    found = [each.text for each in board_findings(list(map(decode, datagrams)), chosen, True) if each.level != "ok"]
    assert [words in text for text in found] == [True] * bool(words)
