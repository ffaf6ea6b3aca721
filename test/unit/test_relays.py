"""The valves' driver: with the real planner and gate on a simulated clock, and its link against a pymodbus server."""

import time
from contextlib import closing
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from fieldbot_core.causes import Cause
from fieldbot_core.jobs import Job
from fieldbot_core.poses import Pose
from fieldbot_machine import topics
from fieldbot_machine.drivers.relay_link import NO_ANSWER, RelayBank, RelayLink
from fieldbot_machine.drivers.relays import RelayStage
from fieldbot_machine.drivers.values import Exchange
from fieldbot_machine.graph import Surroundings
from fieldbot_machine.profiles import profile_graph
from fieldbot_machine.runner import LocalRunner
from fieldbot_machine.values import PictureSize
from fieldbot_nav.safety.gate import State
from fieldbot_tools.bench.exact_drive import exact_boxes

from mock_relays import Bank
from support import DOWN, DOWN_MOUNT, PATIENT, settings

PICKING = DOWN_MOUNT | dict.fromkeys(("steering.enabled", "people.enabled", "view.enabled"), False)
FILM, SCRAP_M, NOZZLE_6 = Job.usual("film"), (2.0, 0.04), tuple(index == 6 for index in range(12))


class Rig:
    """It is the driver's link. At 1 m/s, the scrap is under the nozzles 3 s after the start."""

    def __init__(self, folder, delay_s=0.01, changes=None):
        own = {"relays.address": "127.0.0.1:1", "pickup.map_folder": str(folder), "down.hfov_deg": 68}
        chosen = settings(PICKING | own | (changes or {}))
        self.delay_s, self.error, self.hangs, self.coils, self._done, self._steps = delay_s, None, False, [], [], 0
        graph = [each for each in profile_graph("film_recovery", chosen) if each.name != FILM.node]
        make = partial(RelayStage, link=lambda _: self)
        graph = [replace(each, make=make) if each.name == "relays" else each for each in graph]
        self.runner = LocalRunner(graph, Surroundings(chosen))
        self.runner.listen(topics.STATUS, partial(setattr, self, "status"))
        self.run(0.8)
        self.refusal = self.runner.call_service("engage", True)

    def put(self, coils, age_s):
        self.coils.append((self.runner.now_s - 1000 + self.delay_s, coils))
        self._done += [] if self.hangs else [Exchange(age_s + self.delay_s, self.error)]

    def exchanges(self):
        done, self._done = self._done, []
        return done

    def run(self, seconds):
        for _ in range(round(seconds / 0.02)):
            pose = Pose(1000 + self._steps * 0.02, self._steps * 0.02, speed_m_s=1)
            self.runner.advance(pose.stamp_s)
            self.runner.send(topics.ODOM, pose)
            if self._steps % 5 == 0:
                self.runner.send(topics.picture_size(FILM), PictureSize(DOWN.lens.size))
                self.runner.send(topics.boxes(FILM), exact_boxes(np.array([SCRAP_M]), np.full(2, 0.05), DOWN, pose))
            self.runner.settle()
            self._steps += 1

    @property
    def open_s(self):
        return [time_s for time_s, coils in self.coils if any(coils)]


@pytest.mark.parametrize(("delay_s", "set_s", "late_s"), [(0.01, 0.01, 0), (0.12, 0.12, 0), (0.06, 0.0, 0.06)])
def test_the_pulse_is_centred_on_the_scrap_once_the_links_delay_is_set(tmp_path, delay_s, set_s, late_s):
    rig = Rig(tmp_path, delay_s, {"relays.delay_s": set_s})
    rig.run(2.6)
    assert {coils for _, coils in rig.coils if any(coils)} == {NOZZLE_6}
    air_s = (rig.open_s[0] + rig.open_s[-1] + 0.02) / 2 + settings().suction.valve_delay_s
    assert air_s == pytest.approx(3 + late_s, abs=0.02)


def test_a_link_too_slow_for_the_pulse_does_not_engage(tmp_path):
    assert Rig(tmp_path, 0.12).refusal.cause is Cause.LINK_SLOW


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"error": NO_ANSWER}, Cause.LINK_LOST),
        ({"hangs": True}, Cause.LINK_LOST),
        ({"delay_s": 0.6}, Cause.LINK_SLOW),
        ({"error": "refused"}, Cause.SETUP),
    ],
)
def test_a_fault_of_the_link_closes_an_open_valve_and_it_stays_closed(tmp_path, fault, cause):
    rig = Rig(tmp_path, changes={"suction.open_s": 1.0})
    rig.run(1.8)
    assert rig.coils[-1][1] == NOZZLE_6
    vars(rig).update(fault)
    rig.run(0.3)
    assert (rig.status.state, rig.status.reason.cause, any(rig.coils[-1][1])) == (State.STOPPED, cause, False)
    vars(rig).update(error=None, hangs=False, delay_s=0.01, coils=[])
    rig.run(1.2)
    assert (rig.open_s, rig.status.state, rig.status.refusal) == ([], State.STOPPED, None)


@pytest.fixture
def bank():
    with closing(Bank()) as own:
        yield own


def until(condition):
    for _ in range(6000):
        if result := condition():
            return result
        time.sleep(0.01)
    raise TimeoutError


def test_the_link_closes_the_valves_when_commands_cease_and_at_exit(bank):
    with closing(RelayLink(settings(PATIENT | {"relays.address": bank.address, "relays.first_coil": 8}))) as link:
        link.put(NOZZLE_6, 0.5)
        until(lambda: (8, NOZZLE_6) in bank.writes and not bank.open)
        assert max(each.delay_s for each in link.exchanges()) >= 0.5
        until(lambda: link.put(NOZZLE_6, 0) or bank.open == [14])
    assert bank.open == []


@pytest.mark.parametrize(
    "fault",
    [
        {"spoil": lambda _: b""},
        {"spoil": lambda answer: answer[:-3]},
        {"spoil": lambda answer: b"\xff" + answer[1:]},
        {"spoil": lambda answer: answer[:7] + b"\x63" + answer[8:]},
        {"pause_s": 3},
    ],
    ids=["lost", "cut", "for another request", "garbled", "late"],
)
def test_a_bad_answer_is_a_failure_and_the_next_write_works(bank, fault):
    with closing(RelayBank(settings({"relays.address": bank.address}))) as relays:
        until(lambda: relays.write(NOZZLE_6) is None)
        vars(bank).update(fault)
        assert relays.write(NOZZLE_6) == NO_ANSWER
        vars(bank).update(spoil=bytes, pause_s=0)
        until(lambda: relays.write((False,) * 12) is None and not bank.open)


def test_names_the_settings_when_the_bank_lacks_the_coils(bank):
    with closing(RelayBank(settings(PATIENT | {"relays.address": bank.address, "relays.first_coil": 200}))) as relays:
        assert "coils 200 to 211 of unit 1" in relays.write(NOZZLE_6)
