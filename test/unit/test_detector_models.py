"""The papers' detectors as their papers give them, and detectors from elsewhere."""

import json

import numpy as np
import pytest

torch = pytest.importorskip("torch")

import onnx
from onnx import TensorProto, helper, numpy_helper
from torch.utils.flop_counter import FlopCounterMode

from fieldbot_core.errors import InputError
from fieldbot_core.pictures import write_picture
from fieldbot_core.values import Boxes, Picture
from fieldbot_learn.datasets import IGNORED, BoxSample
from fieldbot_learn.networks.anchors import IGNORE, anchor_loss, grid_anchors, match, match_evenly
from fieldbot_learn.networks.backbones import timm_model
from fieldbot_learn.networks.hrnet_trunk import HrnetTrunk
from fieldbot_learn.papers import ddb, hrnet
from fieldbot_learn.training.mining import hard_negatives
from fieldbot_learn.training.small_detector_loss import cell_targets, small_detector_loss
from fieldbot_perception.bundle import load_bundle, write_bundle
from fieldbot_perception.detector import Detector, network_input
from fieldbot_perception.segmenter import Segmenter

from support import field_picture, littered_picture, settings


def test_the_ddb_detector_has_the_papers_widths_maps_and_size():
    network, widths = ddb.Network(1, 300, None, False).eval(), []
    for stage in network.stages:
        stage.register_forward_hook(lambda _, __, output: widths.append(output.shape[1]))
    assert [features.shape[-1] for features in network.maps(torch.zeros(1, 3, 300, 300))] == [38, 19, 10, 5, 3, 1]
    assert widths == [256, 416, 512, 736]
    assert len(network.anchors) == 4 * sum(side**2 for side in ddb.MAPS)
    assert 4 * sum(weight.numel() for weight in network.parameters()) / 2**20 == pytest.approx(4.2, abs=0.2)


def test_a_bdm_needs_under_a_third_of_the_operations_of_ssds_block():
    def multiplications(module, channels):
        with FlopCounterMode(display=False) as counter:
            module.eval()(torch.zeros(1, channels, 10, 10))
        return counter.get_total_flops() // 2

    ssd = torch.nn.Sequential(torch.nn.Conv2d(512, 128, 1), torch.nn.Conv2d(128, 256, 3, 2, 1))
    assert (multiplications(ddb.down_sampling(bdm=True), 128), multiplications(ssd, 512)) == (4_153_600, 13_926_400)


def test_the_modified_iou_sums_overlaps_over_the_candidates_own_area():
    true = torch.tensor([[0.0, 0, 5, 10], [8, 0, 100, 100]])
    assert hrnet.modified_iou(torch.tensor([[0.0, 0, 10, 10]]), true).item() == pytest.approx(0.7)


def test_selection_keeps_what_a_foreground_local_box_overlaps():
    body, local = (
        torch.tensor([[0.0, 0, 20, 20], [50, 50, 70, 70]]),
        torch.tensor([[19.0, 19, 35, 35], [55, 55, 65, 65]]),
    )
    assert hrnet.select(body, local, torch.tensor([True, False])).tolist() == [True, False]


@pytest.mark.parametrize("trunk", ["hrnet_w18_small", "resnet18"])
def test_hrnet_has_three_resolutions(trunk):
    stages = hrnet.Network(2, 64, trunk, False).trunk(torch.zeros(1, 3, 64, 64))
    assert [[branch.shape[-1] for branch in stage] for stage in stages] == [[16], [16, 8], [16, 8, 4]]


def test_an_hrnet_that_is_grown_from_a_resnet_starts_with_its_features():
    torch.manual_seed(0)
    resnet = timm_model("resnet18", False).eval()
    torch.manual_seed(0)
    trunk, pictures = HrnetTrunk("resnet18", False).eval(), torch.randn(1, 3, 64, 64)
    wanted = resnet.forward_intermediates(pictures, indices=[1, 2, 3], intermediates_only=True)
    assert all(torch.allclose(own, theirs) for own, theirs in zip(trunk(pictures)[-1], wanted, strict=True))


def test_on_a_fine_grid_a_small_object_counts_nearly_as_much_as_a_large_one():
    torch.manual_seed(0)
    anchors = grid_anchors(40, 320, [(20, 40), (100, 200)])
    true, labels = torch.tensor([[13.0, 11, 23, 37], [150, 60, 250, 260], [0, 0, 0, 0]]), torch.tensor([1, 2, 0])
    plain, (even, boxes) = match(anchors, true, labels)[0], match_evenly(anchors, true, labels)
    assert (plain == 2).sum() > 50 * (plain == 1).sum()
    assert 4 <= (even == 1).sum() <= (even == 2).sum() == 12
    assert (boxes[even > 0] == true[even[even > 0] - 1]).all()
    assert set(even[plain == 2].tolist()) == {2, IGNORE}


@pytest.mark.parametrize("known", [0.0, 1.0])
def test_a_class_is_pushed_down_only_where_the_set_labels_it(known):
    labelled = torch.tensor([[1.0, known]])
    logits = torch.zeros(1, 2, 4, 4, requires_grad=True)
    targets = (torch.from_numpy(each)[None] for each in cell_targets(np.zeros((0, 4)), np.zeros(0, int), 2, 32))
    small_detector_loss(logits, torch.ones(1, 4, 4, 4), *targets, labelled).backward()
    assert (logits.grad[0].sum((1, 2)) > 0).tolist() == [True, bool(known)]

    logits = torch.zeros(1, 16, 3, requires_grad=True)
    nothing = torch.zeros(1, 1, 4), torch.zeros(1, 1, dtype=torch.long)
    anchor_loss(logits, torch.zeros(1, 16, 4), grid_anchors(4, 32, [(8, 8)]), *nothing, labelled).backward()
    assert (logits.grad[0].sum(0)[1:] > 0).tolist() == [True, bool(known)]


def test_hard_negatives_are_boxes_on_nothing():
    sample = BoxSample(None, np.array([[0.0, 0, 10, 10], [50, 50, 90, 90]]), np.array([0, IGNORED]))
    corners = np.array([[0.0, 0, 10, 11], [0, 0, 11, 10], [55, 55, 60, 60], [20, 20, 30, 30]])
    assert hard_negatives(sample, Boxes(0, corners, np.ones(4), np.zeros(4, int))).tolist() == [[20, 20, 30, 30]]


def yolo_file(path, rows, names):
    """A model that always gives these rows."""
    nodes = [helper.make_node("Constant", [], ["output0"], value=numpy_helper.from_array(np.float32(rows)[None]))]
    picture = helper.make_tensor_value_info("images", TensorProto.FLOAT, [1, 3, 64, 64])
    graph = helper.make_graph(
        nodes, "yolo", [picture], [helper.make_tensor_value_info("output0", TensorProto.FLOAT, None)]
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 12)], ir_version=8)
    helper.set_model_props(model, {"names": str(dict(enumerate(names))), "task": "detect"})
    onnx.save(model, path)


@pytest.mark.parametrize(
    "rows",
    [
        np.transpose([[20, 10, 8, 4, 0, 0.1, 0.8], [50, 10, 8, 4, 0, 0.9, 0]]),
        [[20, 10, 8, 4, 0.8, 0, 0.1, 1], [50, 10, 8, 4, 0.9, 0, 1, 0]],
        [[16, 8, 24, 12, 0.8, 2], [46, 8, 54, 12, 0.9, 1]],
    ],
    ids=["v8", "v5", "end-to-end"],
)
def test_a_yolo_export_becomes_a_bundle_with_fieldbots_classes(fieldbot, tmp_path, rows):
    yolo_file(tmp_path / "yolo.onnx", rows, ["person", "kite", "truck"])
    fieldbot("models", "add", tmp_path / "yolo.onnx", "--like", "people", "--out", tmp_path / "bundle")
    write_picture(tmp_path / "wide.png", np.zeros((320, 640, 3), np.uint8))
    fieldbot("predict", tmp_path / "bundle", tmp_path / "wide.png", "--out", tmp_path / "out")
    found = json.loads((tmp_path / "out/detections.json").read_text())
    assert found == [{"file": "wide.png", "label": "vehicle", "score": 0.8, "box": [160, 80, 240, 120]}]


def test_a_pickle_is_never_loaded(fieldbot, tmp_path):
    assert "pickle" in fieldbot("models", "add", "best.pt", "--out", tmp_path, status=2)


@pytest.mark.parametrize(("backend", "int8"), [("openvino", True), ("openvino", False), ("torch", False)])
def test_another_backend_gives_the_same_results(backend, int8, tmp_path):
    road = load_bundle("road")
    write_bundle(road.model, road.manifest, tmp_path, road.int8 if int8 else None)
    chosen = [
        settings({"road.model": str(tmp_path), "road.backend": name, "film.backend": name}) for name in ("cpu", backend)
    ]
    masks = [Segmenter(each.road).segment(Picture(0, field_picture())).pixels.astype(int) for each in chosen]
    assert np.abs(masks[0] - masks[1]).mean() < 1
    first, second = (Detector(each.film).detect(Picture(0, littered_picture()[0])).corners for each in chosen)
    assert np.median(np.abs(first[:, None] - second).max(axis=2).min(axis=1)) < 1.5


def test_a_missing_backend_is_an_error():
    if "TensorrtExecutionProvider" in pytest.importorskip("onnxruntime").get_available_providers():
        pytest.skip("needs a computer without TensorRT")
    with pytest.raises(InputError, match="the backend tensorrt needs"):
        Segmenter(settings({"road.backend": "tensorrt"}).road)


def test_a_large_frame_keeps_its_edges_in_place_and_gets_no_moire():
    pixels = np.zeros((720, 1280, 3), np.uint8)
    pixels[:, :640:2] = 200
    small = network_input(Picture(0, pixels), (416, 416), True)
    assert small.shape == (224, 416, 3)
    assert small[:, :206].std() < 0.01 * 255
    assert small[100, :, 0].sum() == pytest.approx(208 * 100, rel=0.01)
