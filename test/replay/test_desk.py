"""Tuning, comparing and labelling."""

import json
import subprocess
import sys

import numpy as np
import pytest

from fieldbot_core.config import load_settings
from fieldbot_core.pictures import write_picture
from fieldbot_core.values import Picture
from fieldbot_learn.datasets import read_box_set, read_mask_set
from fieldbot_perception.backends.open_vino import OpenVino
from fieldbot_perception.bundle import load_bundle, write_bundle
from fieldbot_perception.detector import Detector
from fieldbot_perception.segmenter import Segmenter
from fieldbot_tools.labelling import choose
from fieldbot_tools.tuning import replay_all

from support import FRONT_MOUNT, as_options, field_picture, littered_picture, rows, settings

CAMERA = FRONT_MOUNT | {"front.hfov_deg": 70, "people.enabled": False}


@pytest.fixture
def frames(tmp_path):
    for index in range(4):
        write_picture(tmp_path / f"drive/{index}.png", field_picture(0.02 * index))
    return tmp_path / "drive"


def test_tuning_on_two_workers_finds_the_row_spacing_and_writes_a_config(frames, tmp_path):
    pytest.importorskip("distributed")
    sweep = [
        "--try",
        "lane.row_spacing_m=0.3,0.76,1.9",
        "--workers",
        "2",
        "--out",
        tmp_path / "out",
        *as_options(CAMERA),
    ]
    subprocess.run([sys.executable, "-m", "fieldbot_tools", "tune", frames, frames, *sweep], check=True, timeout=200)
    best = load_settings(tmp_path / "out/best.yaml")
    assert (best.lane.row_spacing_m, best.front.mount.height_m) == (0.76, 1.7)
    assert [float(row["lane_share"]) for row in rows(tmp_path / "out/ranking.csv")] == [1, 0, 0]


def test_a_cluster_is_reached_by_its_address(fieldbot, tmp_path):
    pytest.importorskip("distributed")
    from fieldbot_tools.cluster import dask_client

    options = ["--seeds", 1, "--objective", "max:distance_m", *as_options({"people.enabled": False}), "--out", tmp_path]
    with dask_client(None, 1) as client:
        fieldbot(
            "tune", "seedlings", "--try", "sim.length_m=0.1,0.3", "--scheduler", client.scheduler.address, *options
        )
    assert load_settings(tmp_path / "best.yaml").sim.length_m == 0.3


def test_a_sweep_runs_the_model_once_a_frame(frames, monkeypatch):
    calls, run = [], OpenVino.__call__
    monkeypatch.setattr(OpenVino, "__call__", lambda *given: calls.append(1) or run(*given))
    summaries = replay_all(frames, [settings(CAMERA | {"lane.range_m": range_m}) for range_m in (3, 5, 8)], None)
    assert (len(calls), len({summary["lane_jitter_m"] for summary in summaries})) == (4, 3)


def test_a_detector_that_cannot_be_compiled_ends_a_replay_and_says_so(fieldbot, frames, tmp_path):
    write_bundle(b"no model", load_bundle("people").manifest, tmp_path / "broken")
    options = as_options(CAMERA | {"people.enabled": True, "people.model": tmp_path / "broken"})
    assert "cannot load the model" in fieldbot("replay", frames, "--out", tmp_path / "out", *options, status=2)


def test_two_runs_are_compared_in_one_page(fieldbot, frames, tmp_path):
    for name, spacing_m in (("$a", 0.76), ("<b>", 0.3)):
        fieldbot("replay", frames, "--out", tmp_path / name, *as_options(CAMERA | {"lane.row_spacing_m": spacing_m}))
    assert "The worst frames" in (tmp_path / "<b>/report.html").read_text()
    printed = fieldbot("compare", tmp_path / "$a", tmp_path / "<b>", "--out", tmp_path / "both.html")
    assert "0.76 → 0.3" in printed
    assert "<b>" not in (tmp_path / "both.html").read_text()


def test_the_chosen_frames_are_varied_and_the_doubtful_one_of_each_kind():
    looks = np.array([[0.0], [0.1], [0.1], [50], [50.1], [100]])
    assert sorted(choose(looks, np.array([0, 1, 1, 0, 0.8, 0]), 3)) == [1, 4, 5]


@pytest.mark.parametrize("tool", ["labelme", "cvat"])
def test_road_pre_labels_read_back_as_the_models_mask(fieldbot, frames, tmp_path, tool):
    fieldbot("label", frames, "--count", 2, "--tool", tool, "--out", tmp_path / "out")
    samples = read_mask_set(tmp_path / "out")
    pixels, mask = samples[0].read()
    assert [sample.picture.stem[:7] for sample in samples] == ["drive__"] * 2
    assert np.mean(Segmenter(settings().road).road_pixels(Picture(0, pixels)) == (mask > 0)) > 0.95
    assert "not empty" in fieldbot("label", frames, "--out", tmp_path / "out", status=2)


@pytest.mark.parametrize("tool", ["labelme", "labelimg", "cvat"])
def test_box_pre_labels_read_back_as_the_models_boxes(fieldbot, tmp_path, tool):
    write_picture(tmp_path / "soil.png", pixels := littered_picture()[0])
    fieldbot("label", tmp_path / "soil.png", "--model", "film", "--tool", tool, "--out", tmp_path / "out")
    (sample,) = read_box_set(tmp_path / "out", ["film"])
    assert sample.corners == pytest.approx(Detector(settings().film).detect(Picture(0, pixels)).corners, abs=0.6)
    assert json.loads(fieldbot("inspect", tmp_path / "out", "--json"))["boxes_per_class"] == {
        "film": len(sample.corners)
    }
