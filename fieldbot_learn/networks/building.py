"""A network from its name.

A further detector is one file in `papers/` with a class `Network(classes, side_px, trunk, pretrained)`, for square
pictures. Its `forward` gives corners (N, K, 4) and scores (N, K, classes). Its `loss` takes pictures, corners, labels
and `known`, as `anchors.py` describes them.
"""

from collections import OrderedDict
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import onnx
import torch
from onnx import numpy_helper
from torch import nn

from fieldbot_core.errors import InputError
from fieldbot_learn.networks.road import ROAD_NETWORKS
from fieldbot_learn.networks.small_detector import Decoded, SmallDetector
from fieldbot_learn.papers.faster_rcnn import FasterRcnn
from fieldbot_perception.bundle import Architecture, Bundle, Identity

_OPTIONAL_PARTS = {"hrnet": {"local_heads", "fusion"}, "ddb": {"bdm"}}


def build_network(model: Identity, architecture: Architecture, pretrained: bool) -> Any:
    name, classes, trunk = model.network, len(model.classes), architecture.trunk
    if unknown := set(architecture.without) - _OPTIONAL_PARTS.get(name, set()):
        raise InputError(f"without: {name} has no part {min(unknown)} that can be left out")
    if model.task == "road":
        return _road_network(model, architecture, pretrained)
    if name in ("small", "faster-rcnn"):
        if not trunk:
            raise InputError(f"the network {name} needs a `trunk`")
        if name == "small":
            return SmallDetector(trunk, classes, pretrained)
        return FasterRcnn(trunk, classes, architecture.anchor_sizes, pretrained)
    module = f"fieldbot_learn.papers.{name}"
    if not (name.isidentifier() and find_spec(module) and hasattr(import_module(module), "Network")):
        raise InputError(f"network is {name!r}; a detector is small, faster-rcnn, hrnet or ddb")
    if len(set(model.input_size)) > 1:
        raise InputError(f"{name} needs a square input_size")
    left_out = dict.fromkeys(architecture.without, False)
    return import_module(module).Network(classes, model.input_size[0], trunk, pretrained, **left_out)


def deployed(network: nn.Module, model: Identity) -> nn.Module:
    """The network with its decoding, as it goes into a bundle."""
    if model.task == "road":
        return nn.Sequential(OrderedDict(network=network, probability=nn.Sigmoid()))
    return Decoded(network) if model.network == "small" else network


def load_weights(network: nn.Module, bundle: Bundle, share: float = 1.0, fresh: Sequence[str] = ()) -> None:
    """A bundle's ONNX file keeps them under their torch names. With a share under one, they are blended in.

    Weights whose names begin with one of `fresh` stay as they are.
    """
    stored = {
        weight.name.removesuffix(".half"): torch.tensor(numpy_helper.to_array(weight))
        for weight in onnx.load_from_string(bundle.model).graph.initializer
    }
    for name, value in network.state_dict().items():
        if not name.endswith("num_batches_tracked") and not name.removeprefix("network.").startswith(tuple(fresh)):
            if name not in stored or stored[name].shape != value.shape:
                raise InputError(
                    f"{bundle.folder} is not the recipe's network with the recipe's classes: they differ at {name}"
                )
            value.lerp_(stored[name].to(value), share)


def stored_network(bundle: Bundle) -> Any:
    """With the bundle's weights, ready for inference."""
    manifest = bundle.manifest
    if manifest.architecture is None:
        raise InputError(f"{bundle.folder} does not state its architecture, so torch cannot run it")
    network = build_network(manifest, manifest.architecture, pretrained=False)
    load_weights(deployed(network, manifest), bundle)
    return network.eval()


def _road_network(model: Identity, architecture: Architecture, pretrained: bool) -> nn.Module:
    if model.network not in ROAD_NETWORKS:
        raise InputError(f"network {model.network!r} is not one of {', '.join(ROAD_NETWORKS)}")
    is_fcn = model.network == "fcn"
    step = 32 if is_fcn else 16
    if any(side % step or side <= 0 for side in model.input_size):
        raise InputError(f"input_size must be multiples of {step} for {model.network}")
    if architecture.trunk and (not is_fcn or architecture.trunk != "vgg16"):
        raise InputError("of the road networks only fcn takes a `trunk`, and that is vgg16")
    build = ROAD_NETWORKS[model.network]
    return build(pretrained and bool(architecture.trunk)) if is_fcn else build(architecture.light_decoder)
