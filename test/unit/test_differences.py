"""`eval --against` tells a real difference from the luck of the pictures."""

import json

import numpy as np
import pytest
from scipy.stats import ttest_rel

from fieldbot_core.pictures import write_picture
from fieldbot_learn.differences import difference
from fieldbot_learn.generated.film_pictures import film_picture
from fieldbot_learn.generated.road_pictures import road_picture
from fieldbot_learn.labels.annotation import Annotation, Shape
from fieldbot_learn.labels.coco import write_coco
from fieldbot_perception.bundle import load_bundle, write_bundle
from fieldbot_perception.detector import at_score
from fieldbot_sim.materials import Materials


def test_for_a_mean_the_margin_is_that_of_students_paired_test():
    own, other = np.random.default_rng(0).normal(size=(2, 15))
    low, high = ttest_rel(own, other).confidence_interval()
    assert difference(own, other, np.mean) == pytest.approx(
        {"other": other.mean(), "difference": (low + high) / 2, "margin": (high - low) / 2}
    )


def test_repeated_frames_do_not_narrow_the_margin():
    own, other = np.random.default_rng(0).normal(size=(2, 20))
    assert difference(own.repeat(30), other.repeat(30), np.mean) == pytest.approx(difference(own, other, np.mean))


def write_rows(folder, count):
    for index in range(count):
        picture, mask = road_picture(np.random.default_rng(index), [], crop="seedlings")
        write_picture(folder / f"images/{index}.png", picture)
        write_picture(folder / f"masks/{index}.png", mask)


def test_two_road_models_differ_by_their_own_scores(fieldbot, tmp_path):
    write_rows(tmp_path, 10)
    both = json.loads(fieldbot("eval", "road", tmp_path, "--against", "road-fast", "--json"))
    alone = json.loads(fieldbot("eval", "road-fast", tmp_path, "--json"))
    gap = both["against"]["mean_iou"]
    assert gap["other"] == pytest.approx(alone["mean_iou"])
    assert gap["difference"] == pytest.approx(both["mean_iou"] - alone["mean_iou"])
    assert gap["margin"] > 0


def test_a_stricter_threshold_costs_recall_beyond_noise_and_no_ap(fieldbot, tmp_path):
    annotations = []
    for index in range(12):
        pixels, corners = film_picture(np.random.default_rng(index), Materials())
        write_picture(file := tmp_path / f"set/{index}.png", pixels)
        annotations.append(Annotation(file, pixels.shape[:2], [Shape("film", box.reshape(2, 2)) for box in corners]))
    write_coco(tmp_path / "set/annotations.json", annotations, ["film"], tmp_path / "set")
    film = load_bundle("film")
    strict = film.manifest.model_copy(update={"thresholds": at_score(film.manifest.thresholds, 0.95)})
    write_bundle(film.model, strict, tmp_path / "strict", film.int8)

    gaps = json.loads(fieldbot("eval", "film", tmp_path / "set", "--against", tmp_path / "strict", "--json"))["against"]
    assert gaps["recall"]["difference"] > gaps["recall"]["margin"] > 0
    assert (gaps["ap50"]["difference"], gaps["ap50"]["margin"]) == (0, 0)


@pytest.mark.parametrize(("other", "message"), [("road-fast", "at least 10 pictures"), ("film", "film finds film")])
def test_a_comparison_that_would_mean_nothing_is_refused(fieldbot, tmp_path, other, message):
    write_rows(tmp_path, 1)
    assert message in fieldbot("eval", "road", tmp_path, "--against", other, status=2)
