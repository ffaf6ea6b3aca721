"""Eight-bit copies: they stay close to the full model, or are refused."""

from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("onnxscript")

import onnx

from fieldbot_core.pictures import write_picture
from fieldbot_core.values import Picture
from fieldbot_learn.generated.film_pictures import film_picture
from fieldbot_learn.training import quantising
from fieldbot_perception.backends.choice import open_backend
from fieldbot_perception.bundle import load_bundle, write_bundle
from fieldbot_perception.detector import Detector
from fieldbot_sim.materials import Materials

from support import littered_picture, settings


@pytest.fixture(scope="module")
def littered(tmp_path_factory):
    folder = tmp_path_factory.mktemp("littered")
    for index in range(12):
        write_picture(folder / f"{index}.jpg", film_picture(np.random.default_rng(index), Materials())[0])
    return folder


def test_a_detector_gets_a_copy_that_finds_the_same_boxes(fieldbot, littered, tmp_path, monkeypatch):
    monkeypatch.setattr(quantising, "FEWEST_FOR_A_DETECTOR", 12)
    monkeypatch.setattr(quantising, "MOST_SCORE_CHANGE", 0.05)  # Six pictures give rough ranges.
    fieldbot("models", "quantise", "film", littered, "--out", tmp_path)
    full, copy = (
        Detector(settings({"film.model": str(tmp_path), "film.backend": name}).film) for name in ("cpu", "openvino")
    )
    assert load_bundle(tmp_path).int8 != load_bundle("film").int8
    assert [each.backend.name.endswith("int8") for each in (full, copy)] == [False, True]
    wanted, got = (each.detect(Picture(0, littered_picture()[0])).corners for each in (full, copy))
    assert len(wanted) > 1
    assert np.median(np.abs(wanted[:, None] - got).max(axis=2).min(axis=1)) < 1.5


def test_a_copy_that_changes_the_scores_or_cannot_be_checked_is_refused(fieldbot, littered, tmp_path, monkeypatch):
    monkeypatch.setattr(quantising, "detector_in_eight_bits", lambda *_: load_bundle("film").int8)
    out = ("--out", tmp_path / "out")
    assert "at least 100 pictures" in fieldbot("models", "quantise", "film", littered, *out, status=2)
    monkeypatch.setattr(quantising, "FEWEST_FOR_A_DETECTOR", 2)
    for index in range(2):
        write_picture(tmp_path / f"bare/{index}.png", np.full((64, 64, 3), 90, np.uint8))
    assert "finds nothing" in fieldbot("models", "quantise", "film", tmp_path / "bare", *out, status=2)
    monkeypatch.setattr(quantising, "MOST_SCORE_CHANGE", 0.001)
    assert "would change" in fieldbot("models", "quantise", "film", littered, *out, status=2)
    film = load_bundle("film")
    write_bundle(film.model, film.manifest.model_copy(update={"network": "yolo"}), tmp_path / "yolo")
    assert "only `small`" in fieldbot("models", "quantise", tmp_path / "yolo", littered, *out, status=2)
    assert not (tmp_path / "out").exists()


def test_matrix_upsampling_gives_the_same_road():
    road = replace(load_bundle("road"), int8=None)
    changed = quantising.with_matrix_upsampling(road.model, road.manifest.input_size)
    assert onnx.load_from_string(changed).graph.node[-2].op_type == "MatMul"
    pixels = np.random.default_rng(0).integers(0, 256, (112, 160, 3), np.uint8)
    before, after = (open_backend(each, "cpu", 1)(pixels)[0] for each in (road, replace(road, model=changed)))
    assert after == pytest.approx(before, rel=1e-3, abs=1e-6)
