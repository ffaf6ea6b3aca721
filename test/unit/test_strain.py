"""What is given up when the computer cannot keep up."""

import numpy as np

from fieldbot_core.causes import Cause
from fieldbot_core.jobs import Job
from fieldbot_core.poses import Pose
from fieldbot_core.values import Boxes, Drive, Mask, Picture
from fieldbot_machine.graph import Surroundings
from fieldbot_machine.stages.film import FilmStage
from fieldbot_machine.stages.pictures import DetectorStage, SegmenterStage
from fieldbot_machine.strain import Strain, StrainMeter
from fieldbot_machine.values import Busy, Capture
from fieldbot_nav.safety.gate import NAVIGATION, SafetyGate, State
from fieldbot_nav.safety.inputs import Source

from support import DOWN_MOUNT, settings

NOISE = np.random.default_rng(0).integers(0, 255, (2, 120, 160, 3), np.uint8)


def strains(meter, start_s, seconds, delay_s):
    seen = []
    for arrived_s in np.arange(start_s, start_s + seconds, 0.05):
        meter.note(delay_s, arrived_s + delay_s)
        seen.append(meter.strain)
    return list(dict.fromkeys(seen))


def outputs(stage, strain, kind, seconds=1.0, speed_m_s=None):
    """How many of that kind it gives for pictures at 30 Hz."""
    stage.strain, given = strain, []
    for index in range(round(30 * seconds)):
        picture = Picture(stamp_s := 100 + index / 30, NOISE[index % 2])
        if speed_m_s:
            stage.add_pose(Pose(stamp_s, speed_m_s * index / 30, speed_m_s=speed_m_s), stamp_s)
        given += stage.add_picture(Capture(stamp_s, "", lambda: picture), stamp_s)  # noqa: B023
    return sum(isinstance(each, kind) for each in given)


def test_strain_rises_and_falls_one_step_at_a_time():
    meter = StrainMeter(settings().gate)
    assert strains(meter, 0, 10, 0.05) == [Strain.NONE]
    assert strains(meter, 10, 3, 0.15) == list(Strain)[1:]
    assert strains(meter, 13, 16, 0.05) == list(reversed(Strain))


def test_the_models_first_pictures_cause_no_strain():
    assert strains(StrainMeter(settings().gate), 0, 0.9, 0.3) == [Strain.NONE]


def test_a_stall_now_and_then_does_not_slow_the_machine():
    meter, seen = StrainMeter(settings().gate), set()
    for start_s in range(0, 30, 3):
        seen |= {*strains(meter, start_s, 2.8, 0.02), *strains(meter, start_s + 2.8, 0.1, 0.15)}
    assert max(seen) is Strain.FEWER_ROAD_PICTURES


def test_one_stall_is_one_step_however_many_pictures_it_delays():
    meter = StrainMeter(settings().gate)
    meter.note(0, -5)
    for arrived_s in np.arange(0, 2, 0.03):
        meter.note(2.2 - arrived_s, 2.2)
    assert meter.strain is Strain.FEWER_ROAD_PICTURES


def test_the_road_gives_up_pictures_first_and_asks_to_slow_down_last():
    def road(strain, kind):
        return outputs(SegmenterStage(Job.usual("road"), Surroundings(settings())), strain, kind)

    assert [road(strain, Mask) for strain in Strain] == [30, 15, 15, 15]
    assert [bool(road(strain, Busy)) for strain in Strain] == [False, False, False, True]


def test_people_are_looked_for_as_often_as_ever():
    around = Surroundings(settings({"people.input_px": 96}))
    assert {outputs(DetectorStage(Job.usual("people"), around), strain, Boxes) for strain in Strain} == {10}


def test_film_gives_up_only_the_looks_beyond_those_that_are_set():
    around = Surroundings(settings(DOWN_MOUNT | {"down.hfov_deg": 68, "film.input_px": 96}))
    full, same, fewer = (
        outputs(FilmStage(Job.usual("film"), around), each, Boxes, 4, 1.0) for each in list(Strain)[:3]
    )
    views = 4 / 1.01
    assert full == same > 1.5 * fewer
    assert fewer >= around.settings.film.looks * views


def test_the_gate_slows_while_the_computer_is_busy_and_then_goes_on():
    gate, seen = SafetyGate(settings({"steering.speed_m_s": 2.0}), [Source(NAVIGATION)]), []
    for step in range(80):
        gate.add_request(NAVIGATION, Drive(now_s := step / 10, 2.0), now_s)
        gate.engage(now_s)
        if 30 <= step < 50:
            gate.add_busy(now_s)
        seen.append((gate.command(now_s).speed_m_s, gate.state, gate.reason and gate.reason.cause))
    assert seen[29] == seen[79] == (2.0, State.ENGAGED, None)
    assert seen[50] == (settings().zones.slow_speed_m_s, State.SLOWED, Cause.BUSY)
