"""When the film detector looks, how sharply, and what the gate hears meanwhile."""

import json
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from fieldbot_core.causes import Cause
from fieldbot_core.jobs import profile_jobs
from fieldbot_core.poses import Pose
from fieldbot_core.values import Boxes, Picture
from fieldbot_machine import topics
from fieldbot_machine.graph import Surroundings
from fieldbot_machine.profiles import profile_graph
from fieldbot_machine.ros import json_forms, look_form
from fieldbot_machine.runner import LocalRunner
from fieldbot_machine.values import Capture
from fieldbot_nav.pickup.looks import Look
from fieldbot_perception.sharp_look import joined
from fieldbot_tools.simulation import simulate

from support import DATA, DOWN_MOUNT, ROOT, needs_data, settings

PICKING_ONLY = DOWN_MOUNT | {"down.hfov_deg": 68, "steering.enabled": False, "people.enabled": False}
PLAIN_PX = 416 * 320
SOILS = np.random.default_rng(0).integers(60, 200, (2, 720, 960, 3), np.uint8)


class Machine:
    """The stages that pick, with a network that only notes its inputs."""

    def __init__(self, folder, changes=None):
        self.shapes, self.statuses, self.looks, self.score, self.now_s = [], [], [], 0.0, 1.0
        chosen = settings(PICKING_ONLY | {"view.enabled": False} | (changes or {}))
        network = type("Network", (SimpleNamespace,), {"__call__": lambda _, pixels, steady: self._infer(pixels)})(
            name=""
        )
        around = Surroundings(chosen, opener=lambda *_: network, folder=folder)
        self.runner = LocalRunner(profile_graph("film_recovery", chosen), around)
        self.runner.listen(topics.STATUS, self.statuses.append)
        self.runner.listen(topics.boxes(*profile_jobs("film_recovery", chosen)), self.looks.append)

    def _infer(self, pixels):
        self.shapes.append(pixels.shape[:2])
        return [np.array([[0.0, 0, 9, 9]]), np.array([[self.score]])]

    def drive(self, seconds, speed_m_s=0.0, camera_hz=30, odometry=True):
        for _ in range(round(seconds * 30)):
            step = round(self.now_s * 30) + 1
            self.now_s = step / 30
            self.runner.advance(self.now_s)
            if odometry:
                self.runner.send(topics.ODOM, Pose(self.now_s, self.now_s * speed_m_s, speed_m_s=speed_m_s))
            if camera_hz and step % (30 // camera_hz) == 0:
                pixels = SOILS[step * camera_hz // 30 // (1 + (camera_hz > 15)) % 2]
                self.runner.send(topics.pictures("down"), Capture(self.now_s, "", partial(Picture, self.now_s, pixels)))
            self.runner.settle()


@pytest.mark.parametrize("camera_hz", [10, 30])
@pytest.mark.parametrize("speed_m_s", [0, 1, 2, 4])
def test_it_looks_by_the_ground_and_with_no_more_pixels_than_at_every_picture(tmp_path, speed_m_s, camera_hz):
    machine = Machine(tmp_path)
    machine.drive(0.1, speed_m_s, camera_hz)
    machine.shapes.clear()
    machine.looks.clear()
    machine.drive(2, speed_m_s, camera_hz)
    assert sum(map(np.prod, machine.shapes)) <= 2 * min(camera_hz, 15) * PLAIN_PX
    looks_a_second = max(2.5 * speed_m_s, min(camera_hz, 15) / 4 if speed_m_s else 2)
    assert len(machine.looks) == pytest.approx(2 * looks_a_second, rel=0.25)
    assert max(max(machine.shapes)) >= {0: 768, 1: 768, 2: 512, 4: 416}[speed_m_s]


def test_without_odometry_it_looks_at_every_picture(tmp_path):
    machine = Machine(tmp_path)
    machine.drive(1, camera_hz=10, odometry=False)
    assert (len(machine.looks), machine.shapes[-9:]) == (10, [(320, 416)] * 9)


def test_a_chosen_input_size_is_kept(tmp_path):
    machine = Machine(tmp_path, {"film.input_px": 512})
    machine.drive(1, 1)
    assert set(machine.shapes) == {(384, 512)}


@pytest.mark.parametrize("after_s", [1.0, 1.2, 1.4])
def test_a_standing_machine_stays_engaged_between_looks_and_notices_a_dead_camera_in_time(tmp_path, after_s):
    machine = Machine(tmp_path)
    machine.drive(0.5)
    machine.runner.engage()
    machine.drive(after_s)
    assert machine.statuses[-1].state.may_move
    machine.drive(0.267, camera_hz=0)
    assert machine.statuses[-1].reason.cause is Cause.SILENT


def test_a_model_that_fails_keeps_the_gate_from_engaging_between_looks_too(tmp_path):
    machine = Machine(tmp_path)
    machine.drive(0.5)
    machine.score = np.nan
    machine.drive(0.6)
    for _ in range(8):
        machine.drive(0.1)
        assert machine.runner.call_service("engage", True).cause is Cause.BAD_INPUT


def boxes(*rows):
    rows = np.reshape(rows, (-1, 5)).astype(float)
    return Boxes(1.0, rows[:, :4], rows[:, 4], np.zeros(len(rows), int), "down")


def test_the_coarse_scale_has_a_say_about_large_boxes_only():
    sharp = boxes((0, 0, 100, 100, 0.7), (200, 0, 300, 100, 0.7), (400, 0, 415, 15, 0.7))
    found = joined(sharp, boxes((5, 5, 100, 100, 0.9), (500, 0, 600, 100, 0.5)), 0.3, absent=0.1)
    assert dict(zip(found.corners[:, 0], found.scores, strict=True)) == pytest.approx(
        {0: 0.8, 400: 0.69, 200: 0.4, 500: 0.3}, abs=0.01
    )


@pytest.mark.parametrize("found", [None, boxes(), boxes((1, 2, 3, 4, 0.3))])
def test_a_look_comes_through_the_wire(found):
    heard = look_form.look(json.loads(json_forms.text(look_form.look_tree(Look(1.0, "down", found, 0.5)))["data"]))
    assert (heard.stamp_s, heard.frame, heard.boxes is None) == (1.0, "down", found is None)
    if found is not None:
        assert (heard.boxes.corners.tolist(), heard.min_score) == (found.corners.tolist(), 0.5)


@needs_data
def test_most_real_cut_outs_on_real_soil_are_mapped_once_with_few_false_entries(tmp_path):
    photos = {
        "sim.film_photos": str(DATA / "film/taco_film/val"),
        "sim.soil_photos": str(DATA / "film/soil_residue_1m/images/Ritzville6*"),
    }
    chosen = settings(photos, ROOT / "docs/drives/real_soil.yaml")
    figures = simulate(chosen, tmp_path, brief=True)["true_film"]
    assert figures["mapped_once_share"] >= 0.7
    assert figures["false_entries"] <= figures["scraps"] / 16
