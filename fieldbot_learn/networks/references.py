"""What the benchmark compares with. Their weights are random, which does not change their time."""

from collections.abc import Callable
from functools import partial

import numpy as np
import onnxruntime
import torch
from onnx import helper, numpy_helper
from torch.utils.flop_counter import FlopCounterMode
from torchvision.models.detection import fasterrcnn_resnet50_fpn

from fieldbot_core.values import Floats
from fieldbot_learn.networks.building import build_network
from fieldbot_learn.networks.road import ROAD_NETWORKS
from fieldbot_perception.bundle import Manifest

_SIDE = 768
PRODUCT_OPERATIONS = 2 * _SIDE**3


def quarter_unet(planes: Floats) -> Callable[[], object]:
    """With the full decoder."""
    return _eager(ROAD_NETWORKS["quarter-unet"](), planes)


def faster_rcnn(planes: Floats) -> Callable[[], object]:
    network = fasterrcnn_resnet50_fpn(weights_backbone=None, num_classes=2, min_size=600, rpn_post_nms_top_n_test=300)
    return _eager(network, planes)


def operations(manifest: Manifest, size: tuple[int, int]) -> int:
    """For one picture of that size; a multiplication and an addition count as two."""
    assert manifest.architecture
    with torch.device("meta"), FlopCounterMode(display=False) as counter:
        build_network(manifest, manifest.architecture, pretrained=False).eval()(torch.empty(1, 3, *size[::-1]))
    return int(counter.get_total_flops())


def matrix_product(precision: str) -> Callable[[], object]:
    """`PRODUCT_OPERATIONS` on one thread. Torch's own float32 product reaches only half of an AMD core's rate."""
    if precision == "bfloat16":
        matrix = torch.ones(_SIDE, _SIDE, dtype=torch.bfloat16)
        return partial(torch.mm, matrix, matrix)
    whole = precision == "int8"
    left = np.ones((_SIDE, _SIDE), np.uint8 if whole else np.float32)
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger" if whole else "MatMul", ["left", "right"], ["product"])],
        "product",
        [helper.make_tensor_value_info("left", helper.np_dtype_to_tensor_dtype(left.dtype), left.shape)],
        [helper.make_empty_tensor_value_info("product")],
        [numpy_helper.from_array(left.astype(precision), "right")],
    )
    model = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 17)])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
    return partial(session.run, None, {"left": left})


def _eager(network: torch.nn.Module, planes: Floats) -> Callable[[], object]:
    torch.set_num_threads(1)
    return partial(torch.inference_mode()(network.eval()), torch.from_numpy(planes)[None])
