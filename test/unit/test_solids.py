"""The things of no particular kind that teach the people detector its last class."""

import numpy as np
import pytest

from fieldbot_core.pictures import write_picture
from fieldbot_core.values import Picture
from fieldbot_learn.datasets import IGNORED, read_box_set
from fieldbot_learn.generated.field_people import FieldMaterials, rendered_field
from fieldbot_learn.generated.solids import solid
from fieldbot_perception.detector import Detector
from fieldbot_sim.materials import Materials
from fieldbot_sim.scenarios import simulated_settings
from fieldbot_tools.bench.scene import view

from support import settings


@pytest.fixture
def surfaces(tmp_path):
    write_picture(tmp_path / "wall.png", np.random.default_rng(0).integers(80, 200, (60, 80, 3), np.uint8))
    return read_box_set(tmp_path, [], negative=True)


def test_solids_range_from_posts_to_broad_things_and_fill_their_boxes(surfaces):
    sprites = [solid(np.random.default_rng(seed), surfaces) for seed in range(100)]
    ratios = [sprite.shape[1] / len(sprite) for sprite in sprites]
    assert min(ratios) < 0.12 < 1.5 < max(ratios)
    assert min((sprite[..., 3] > 0).mean() for sprite in sprites) > 0.3


@pytest.mark.parametrize(("covered", "classes"), [(False, {0}), (True, {0, 2})])
def test_solids_stand_in_fields_only_with_surfaces_and_count_as_the_last_class(surfaces, covered, classes):
    person = np.full((120, 40, 4), 255, np.uint8)
    materials = FieldMaterials([], [[person], [], []], Materials(), surfaces * covered)
    rows = np.vstack([rendered_field(np.random.default_rng(seed), materials, "bare")[1] for seed in range(20)])
    assert set(rows[:, 4]) - {IGNORED} == classes


def test_the_shipped_detector_finds_nearly_all_drums_bales_and_poles_among_seedlings():
    detector, missed = Detector(settings().people), []
    for seed in range(500, 515):
        chosen = simulated_settings(settings({"sim.bystander": "obstacle", "sim.seed": seed}))
        empty, taken = (Picture(0, view("front", chosen, person_m=ahead_m)[0]) for ahead_m in (None, 7))
        missed += [seed] * (len(detector.detect(taken)) <= len(detector.detect(empty)))
    assert len(missed) <= 2
