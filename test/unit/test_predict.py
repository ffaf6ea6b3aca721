import json
import shutil
import subprocess
import sys

import cv2
import numpy as np
import pytest
from PIL import Image

from fieldbot_core.pictures import list_pictures, read_picture, write_picture
from fieldbot_core.values import Picture
from fieldbot_perception.bundle import SHIPPED, load_bundle, shipped_names
from fieldbot_perception.detector import Detector
from fieldbot_perception.suppression import ious
from fieldbot_tools.reports.ownership import LIST_FILE

from support import field_picture, littered_picture, settings


@pytest.fixture
def pictures(tmp_path):
    for name in ("10.JPG", "2.png", "田.jpg"):
        write_picture(tmp_path / "in" / name, field_picture())
    return tmp_path / "in"


def test_masks_have_the_pictures_size_and_name(fieldbot, pictures, tmp_path):
    fieldbot("predict", "road", pictures, "--out", tmp_path / "out")
    mask = cv2.imread(str(tmp_path / "out/masks/2.png"), cv2.IMREAD_UNCHANGED)
    assert (mask.shape, set(np.unique(mask)), mask[180, 192]) == ((216, 384), {0, 255}, 255)
    assert [file.stem for file in list_pictures(tmp_path / "out/overlays")] == ["2", "10", "田"]


def test_boxes_are_in_the_pictures_pixels(fieldbot, tmp_path):
    pixels, truth = littered_picture()
    write_picture(tmp_path / "a.png", cv2.resize(pixels, (1248, 832)))
    fieldbot("predict", "film", tmp_path / "a.png", "--out", tmp_path / "out", "--min-score", "0.3")
    best = json.loads((tmp_path / "out/detections.json").read_text())[0]
    assert (best["file"], best["label"]) == ("a.png", "film")
    assert ious(np.array([best["box"]]), truth * (3, 2, 3, 2)).max() > 0.6


def test_a_detector_can_run_at_another_size():
    pixels, truth = littered_picture()
    usual, larger = (
        Detector(settings({"film.input_px": side}).film).detect(Picture(0, pixels)) for side in (None, 576)
    )
    assert usual.scores[0] != larger.scores[0]
    assert ious(larger.corners[:1], truth).max() > 0.6


def test_a_damaged_picture_is_named_and_the_others_are_done(fieldbot, pictures, tmp_path):
    (pictures / "3.jpg").write_bytes(b"not a picture")
    assert "3.jpg is not a picture" in fieldbot("predict", "road", pictures, "--out", tmp_path / "out", status=2)
    assert len(list_pictures(tmp_path / "out/masks")) == 3


def test_results_never_replace_each_other_earlier_ones_or_the_input(fieldbot, pictures, tmp_path):
    out = tmp_path / "out"
    fieldbot("predict", "road", pictures, "--out", out)
    assert "--overwrite" in fieldbot("predict", "road", pictures, "--out", out, status=2)
    assert "delete the input" in fieldbot("predict", "road", out / "overlays", "--out", out, "--overwrite", status=2)
    shutil.copy(pictures / "2.png", pictures / "2.bmp")
    assert "named 2" in fieldbot("predict", "road", pictures, "--out", tmp_path / "other", status=2)


def test_a_users_masks_and_the_old_result_outlive_every_other_run(fieldbot, tmp_path):
    for name in ("images/a.jpg", "masks/a.png"):
        write_picture(tmp_path / name, field_picture())
    mine, into = (tmp_path / "masks/a.png").read_bytes(), [tmp_path / "images", "--out", tmp_path, "--overwrite"]
    for _ in range(2):
        fieldbot("predict", "film", *into)
    assert "masks is in the way" in fieldbot("predict", "road", *into, status=2)
    (tmp_path / "images/a.jpg").write_text("damaged")
    assert "no picture could be read" in fieldbot("predict", "film", *into, status=2)
    assert (tmp_path / "masks/a.png").read_bytes() == mine
    assert read_picture(tmp_path / "overlays/a.jpg").shape == (216, 384, 3)


@pytest.mark.parametrize("command", [["predict", "road"], ["predict", "film"], ["eval", "road", "--negative"]])
def test_results_without_a_list_of_their_files_are_replaced_too(fieldbot, pictures, tmp_path, command):
    fieldbot(*command, pictures, "--out", out := tmp_path / "out")
    (out / LIST_FILE).unlink()
    (out / "notes.txt").write_text("mine")
    fieldbot(*command, pictures / "2.png", "--out", out, "--overwrite")
    assert {file.stem for file in out.rglob("[!.]*.*")} - {"2", "scores", "detections"} == {"notes"}


def test_a_comparison_replaces_only_a_comparison(fieldbot, tmp_path):
    (tmp_path / "summary.json").write_text('{"frames": 3}')
    (tmp_path / "config.yaml").write_text("")
    for _ in range(2):
        fieldbot("compare", tmp_path, tmp_path, "--out", tmp_path / "both.html", "--overwrite")
    options = ["--out", tmp_path / "summary.json", "--overwrite"]
    assert "in the way" in fieldbot("compare", tmp_path, tmp_path, *options, status=2)


def test_a_killed_label_leaves_no_picture_and_can_start_again(fieldbot, pictures, tmp_path):
    code = (
        "import os, fieldbot_tools.labelling as labelling, fieldbot_tools.cli.main as cli;"
        "labelling.write_labelme = lambda _: os.kill(os.getpid(), 9); cli.main()"
    )
    words = ["label", pictures, "--count", "1", "--out", out := tmp_path / "out"]
    assert subprocess.run([sys.executable, "-c", code, *words], check=False).returncode == -9
    assert not list(out.rglob("*.jpg"))
    fieldbot(*words)
    assert sorted(file.suffix for file in out.rglob("*") if file.name != LIST_FILE) == [".jpg", ".json"]


@pytest.mark.parametrize("name", ["IMG_1.HEIC", "IMG_1.avif"])
def test_a_picture_that_needs_converting_is_named_until_it_has_been(fieldbot, pictures, tmp_path, name):
    (pictures / name).write_bytes(b"\0\0\0\x18ftypheic")
    assert f"{name} is " in fieldbot("predict", "road", pictures, "--out", tmp_path / "out", status=2)
    assert "convert it" in fieldbot("eval", "road", pictures, "--negative", status=2)
    assert name in fieldbot("inspect", pictures)
    assert name in fieldbot("label", pictures, "--count", 1, "--out", tmp_path / "labels")
    write_picture(pictures / "IMG_1.jpg", field_picture())
    assert "4 pictures written" in fieldbot("predict", "road", pictures, "--out", tmp_path / "again")


@pytest.mark.parametrize(
    "command", [["predict", "road"], ["eval", "film", "--negative"], ["label"], ["calibrate", "lens"]]
)
def test_a_picture_too_long_for_jpeg_is_refused(fieldbot, tmp_path, command):
    write_picture(tmp_path / "a.png", np.zeros((100, 70000), np.uint8))
    assert "is 70000x100, over" in fieldbot(*command, tmp_path / "a.png", "--out", tmp_path / "out", status=2)


def test_a_label_cannot_command_the_terminal(fieldbot, pictures):
    shape = {"label": "地膜\x1b[2J\x9b\r", "points": [[1, 1], [5, 5]]}
    (pictures / "2.json").write_text(json.dumps({"shapes": [shape]}))
    assert "boxes_per_class.地膜\\x1b[2J\\x9b " in fieldbot("inspect", pictures)


def test_exif_rotation_is_applied(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (40, 20)).save(tmp_path / "a.jpg", exif=exif)
    assert read_picture(tmp_path / "a.jpg").shape == (40, 20, 3)


def test_a_huge_picture_is_refused_by_its_header(fieldbot, tmp_path):
    (tmp_path / "a.pgm").write_bytes(b"P5 20000 20000 255 ")
    assert "64 megapixels" in fieldbot("predict", "road", tmp_path / "a.pgm", "--out", tmp_path / "out", status=2)


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("model.onnx", b"picture", b"pictura", "checksum"),
        ("model-int8.onnx", b"picture", b"pictura", "checksum"),
        ("manifest.yaml", b"format_version: 1", b"format_version: 9", "format 9"),
    ],
)
def test_a_corrupt_or_newer_bundle_is_refused(fieldbot, pictures, tmp_path, file, old, new, message):
    bundle = shutil.copytree(SHIPPED / "road", tmp_path / "bundle")
    (bundle / file).write_bytes((bundle / file).read_bytes().replace(old, new))
    assert message in fieldbot("predict", bundle, pictures, "--out", tmp_path / "out", status=2)


@pytest.mark.parametrize("name", shipped_names())
def test_shipped_bundles_are_small_and_name_their_data(name):
    bundle = load_bundle(name)
    assert sum(file.stat().st_size for file in bundle.folder.iterdir()) < 10e6
    assert bundle.manifest.scores
    assert all(source.licence != "not stated" for source in bundle.manifest.training_data)
    assert b"site-packages" not in bundle.model + (bundle.int8 or b"")


def test_the_machines_code_loads_no_torch_and_turns_telemetry_off():
    code = (
        "import os, sys, fieldbot_tools.cli.main, fieldbot_tools.simulation, fieldbot_machine.plans;"
        "print('torch' in sys.modules, os.environ['ORT_DISABLE_TELEMETRY'])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["False", "1"]
