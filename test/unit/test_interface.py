"""`import fieldbot`, and what a launch file may import."""

import re
import subprocess
import sys

import numpy as np
import pytest

import fieldbot
from fieldbot_core.causes import Cause, Reason
from fieldbot_core.explanations import explain

from support import ROOT, field_picture, littered_picture


def test_a_road_model_gives_a_probability_for_each_pixel():
    picture, model = field_picture(), fieldbot.load_model("road")
    road = model(picture) > model.threshold
    assert road.shape == picture.shape[:2]
    assert road[-20:, 182:202].all()
    assert 0.4 < road[-100:].mean() < 0.95


def test_a_detector_gives_boxes_in_the_pictures_pixels():
    pixels, truth = littered_picture()
    found = fieldbot.load_model("film")(pixels)
    assert set(found.labels) == {"film"}
    assert np.abs(found.corners[0] - truth).max(axis=1).min() < 10


@pytest.mark.parametrize("picture", [None, np.zeros((9, 9), np.uint8), np.zeros((9, 9, 3))])
def test_what_is_not_a_picture_is_refused(picture):
    with pytest.raises(fieldbot.InputError, match="a picture must be"):
        fieldbot.load_model("road")(picture)


def test_the_manuals_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (example,) = re.findall(
        r"```python\n([^`]*fieldbot\.simulate[^`]*)```", (ROOT / "docs/python.md").read_text(), re.S
    )
    exec(example, names := {})
    assert names["summary"]["lane_share"] == 1
    assert (tmp_path / "runs/again/report.html").exists()


def test_every_place_states_the_same_version(request):
    assert request.getfixturevalue("fieldbot")("--version") == f"fieldbot {fieldbot.__version__}\n"
    for name, words in {"setup.py": 'version="{}"', "package.xml": "<version>{}<", "CHANGELOG.md": "## {}"}.items():
        assert words.format(fieldbot.__version__) in (ROOT / name).read_text()


def test_launch_files_need_no_library_of_fieldbots():
    """A packaged `ros2` runs under the system's Python. With `-S`, this one sees no library either."""
    code = "import ast, fieldbot_machine; tree = ast.parse(open('fieldbot_machine/launching.py').read());"
    code += "print(*(each.module if hasattr(each, 'module') else each.names[0].name for each in tree.body"
    code += " if isinstance(each, (ast.Import, ast.ImportFrom))))"
    printed = subprocess.run([sys.executable, "-S", "-c", code], cwd=ROOT, capture_output=True, text=True, check=True)
    imported = {name.partition(".")[0] for name in printed.stdout.split()}
    assert imported - sys.stdlib_module_names == {"ament_index_python", "launch", "launch_ros"}


@pytest.mark.parametrize("cause", Cause)
def test_every_cause_has_a_sentence_and_a_line_in_the_manual(cause):
    details = {"label": "person", "zone": "stop", "error": "wrong", "settings": ["a"], "old": (1, 2), "new": (3, 4)}
    details |= {"heading_deg": 8, "limit_s": 1, "limit_hz": 5, "command": "target", "limit": "reach"}
    details |= {"side": "left", "roads": 2, "part": "top", "axis": "roll", "degrees": 9, "share": 0.4}
    details |= {"device": "board", "address": "127.0.0.1:1", "limit_deg": 3, "limit_m_s": 2}
    assert "{" not in explain(Reason(cause, "front", details))
    assert f"`{cause.value}`" in (ROOT / "docs/safety.md").read_text()
