"""What the benchmark compares with. Their weights are random, which does not change their time."""

import time
from collections.abc import Callable
from functools import partial

import torch
from torch.utils.flop_counter import FlopCounterMode
from torchvision.models.detection import fasterrcnn_resnet50_fpn

from fieldbot_core.values import Floats
from fieldbot_perception.bundle import Manifest
from fieldbot_perception.models.building import build_network
from fieldbot_perception.models.road import ROAD_NETWORKS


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


def peak_gflops(half: bool) -> float:
    """Of a matrix multiplication on one thread, in single precision or bfloat16."""
    torch.set_num_threads(1)
    matrix, times_s = torch.rand(768, 768, dtype=torch.bfloat16 if half else torch.float32), []
    for _ in range(8):
        start_s = time.perf_counter()
        matrix @ matrix
        times_s.append(time.perf_counter() - start_s)
    return 2 * len(matrix) ** 3 / min(times_s) / 1e9


def _eager(network: torch.nn.Module, planes: Floats) -> Callable[[], object]:
    torch.set_num_threads(1)
    return partial(torch.inference_mode()(network.eval()), torch.from_numpy(planes)[None])
