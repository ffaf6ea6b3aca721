"""A detector's export is read in its own layout, or refused."""

import json

import numpy as np
import pytest

from fieldbot_core.pictures import write_picture

onnx = pytest.importorskip("onnx")
PERSON = [0.25, 0.5, 0.1, 0.4]
GRID = np.array([[x, y, 10, 10] for x in range(4, 64, 5) for y in range(4, 64, 9)], float)
"""Centres and sizes: one for each cell of a 64 px picture."""


def export(path, rows, names, **notes):
    helper, floats = onnx.helper, onnx.TensorProto.FLOAT
    node = helper.make_node("Constant", [], ["out"], value=onnx.numpy_helper.from_array(np.float32(rows)[None]))
    ends = [
        helper.make_tensor_value_info(*each) for each in (("images", floats, [1, 3, 64, 64]), ("out", floats, None))
    ]
    graph = helper.make_graph([node], "export", ends[:1], ends[1:])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 12)], ir_version=8)
    helper.set_model_props(model, {"names": str(dict(enumerate(names))), "task": "detect"} | notes)
    onnx.save(model, path)
    return path


@pytest.mark.parametrize(
    ("names", "rows"),
    [
        (["person"], [[*PERSON, 0.9], [*PERSON, 0.01]]),
        (["person", "car"], [[*PERSON, 0.9, 0.02], [*PERSON, 0.01, 0.03]]),
        (["dog", "person", "car"], [[*PERSON, 0.01, 0.9, 0.02]] * 7),
        (["dog", "person", "car"], [[*PERSON, 0.9, 1], [*PERSON, 0.01, 2]]),
        (["person"], [[*PERSON, 0.9, 0]]),
    ],
)
def test_rt_detrs_shares_of_a_stretched_picture_become_pixels(fieldbot, tmp_path, names, rows):
    fieldbot("models", "add", export(tmp_path / "a.onnx", rows, names), "--out", tmp_path / "bundle")
    write_picture(tmp_path / "wide.png", np.zeros((320, 640, 3), np.uint8))
    fieldbot("predict", tmp_path / "bundle", tmp_path / "wide.png", "--out", tmp_path / "out")
    found = json.loads((tmp_path / "out/detections.json").read_text())
    assert found == [{"file": "wide.png", "label": "person", "score": 0.9, "box": [128, 96, 192, 224]}]


def scored(boxes, *scores):
    return np.hstack([boxes, np.tile(scores, (len(boxes), 1))])


UNKNOWN = {
    "v8 in shares": scored(GRID / 64, 0.1, 0.2).T,
    "v8 with corners": scored(np.hstack([GRID[:, :2], GRID[:, :2] + 10]), 0.1, 0.2).T,
    "v8 with logits": scored(GRID, -4, 2).T,
    "v8 turned": scored(GRID, 0.1, 0.2),
    "YOLOX": scored(GRID, 0.5, 0.1, 0.2),
    "suppressed with centres": scored(GRID, 0.5, 1),
    "suppressed with the class first": scored(np.hstack([GRID[:, :2], GRID[:, :2] + 10]), 1, 0.5),
    "nothing to go by": np.zeros((300, 6)),
}


@pytest.mark.parametrize("layout", UNKNOWN)
def test_a_layout_that_would_be_a_guess_is_refused(fieldbot, tmp_path, layout):
    file = export(tmp_path / "a.onnx", UNKNOWN[layout], ["person", "car"])
    assert "fit none of the layouts" in fieldbot("models", "add", file, "--out", tmp_path / "bundle", status=2)
    assert not (tmp_path / "bundle").exists()


def test_an_export_that_states_its_suppression_may_find_nothing(fieldbot, tmp_path):
    file = export(tmp_path / "a.onnx", np.zeros((300, 6)), ["person", "car"], args="{'batch': 1, 'nms': True}")
    assert "person, car" in fieldbot("models", "add", file, "--out", tmp_path / "bundle")
