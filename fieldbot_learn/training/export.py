"""From a trained network to a bundle."""

import copy
import logging
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torchvision  # noqa: F401 - registers its operators
from onnx import TensorProto, helper, numpy_helper
from onnxscript import opset18
from onnxscript.optimizer import remove_unused_nodes

from fieldbot_core.values import Floats
from fieldbot_learn.training.recipe import Recipe
from fieldbot_learn.training.task import TrainingTask
from fieldbot_perception.backends.onnx_runtime import OnnxRuntime
from fieldbot_perception.bundle import (
    MANIFEST_FILE,
    Architecture,
    Identity,
    Manifest,
    Origin,
    load_bundle,
    write_bundle,
)
from fieldbot_perception.detector import at_score

TOLERANCE = 1e-3
"""The largest difference from torch: in a probability, or in a corner as a share of the picture."""


def export_bundle(task: TrainingTask, recipe: Recipe, origin: Origin, folder: Path) -> float:
    """Writes the bundle and returns how far ONNX Runtime's outputs are from torch's."""
    untagged = recipe.network == "hrnet" and "." not in (recipe.trunk or "")
    manifest = Manifest(
        **recipe.model_dump(include=set(Identity.model_fields) - {"thresholds"}),
        thresholds=at_score(task.thresholds, recipe.threshold or task.thresholds.score),
        architecture=Architecture(**recipe.model_dump(include=set(Architecture.model_fields))),
        keeps_aspect=task.any_size,
        sha256="",
        origin=origin,
        pretrained=f"{recipe.trunk} (timm; ImageNet)" if recipe.trunk and recipe.pretrained and not untagged else None,
        training_data=task.provenance,
    )
    return export_network(copy.deepcopy(task.deployed()), task.probe(), task.outputs, manifest, folder)


def export_network(
    network: torch.nn.Module, planes: Floats, outputs: Sequence[str], manifest: Manifest, folder: Path
) -> float:
    example = torch.from_numpy(planes)[None]
    halved = _round_weights(network.cpu().eval())
    write_bundle(_to_onnx(network, example, outputs, manifest.keeps_aspect, halved), manifest, folder)
    if manifest.keeps_aspect:  # Checked at another size, since the exporter may take a size for a constant.
        planes = np.pad(planes, ((0, 0), (0, 32), (0, 64)), "reflect")
    with torch.no_grad():
        expected = network(torch.from_numpy(planes)[None])
    difference = _difference(list(map(torch.from_numpy, OnnxRuntime(load_bundle(folder), 1).forward(planes))), expected)
    if not difference <= TOLERANCE:
        (folder / MANIFEST_FILE).unlink()
        raise RuntimeError(f"the exported model differs from torch by {difference:.2g}")
    return difference


def _difference(outputs: list[torch.Tensor], expected: Any) -> float:
    if not isinstance(expected, tuple):
        return float((outputs[0] - expected[0]).abs().max())
    # Candidates with nearly equal scores may change places, or fall either side of a cut.
    scale = expected[0].abs().max()
    got, want = (
        torch.cat([corners / scale, scores], 1) for corners, scores in (outputs[:2], (expected[0][0], expected[1][0]))
    )
    return float(torch.cdist(got, want, p=torch.inf).amin(1).quantile(0.9))


def _round_weights(network: torch.nn.Module) -> set[str]:
    """Rounds the kernels to half precision in place, and returns their names."""
    kernels = {name: parameter for name, parameter in network.named_parameters() if parameter.ndim > 1}
    for kernel in kernels.values():
        kernel.data = kernel.data.half().float().contiguous()
    return set(kernels)


def _roi_pool(features: Any, boxes: Any, scale: float, rows: int, columns: int) -> Any:
    """onnxscript's own translation expects other arguments. The second result, torch's argmax, is never used."""
    pooled = opset18.MaxRoiPool(features, boxes, pooled_shape=[rows, columns], spatial_scale=scale)
    return pooled, opset18.Cast(pooled, to=TensorProto.INT32)


def _to_onnx(
    network: torch.nn.Module, example: torch.Tensor, outputs: Sequence[str], any_size: bool, halved: set[str]
) -> bytes:
    """Batch norm stays unfolded and weights keep their torch names, so the bundle holds the whole network.

    ONNX Runtime folds the casts and the batch norms when it loads the model.
    """
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    sides = {axis: 32 * torch.export.Dim(name, min=2, max=256) for axis, name in ((2, "rows"), (3, "columns"))}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        program = torch.onnx.export(
            network,
            (example,),
            input_names=["picture"],
            output_names=list(outputs),
            opset_version=18,
            dynamic_shapes=(sides,) if any_size else None,
            custom_translation_table={torch.ops.torchvision.roi_pool.default: _roi_pool},
            optimize=False,
            verbose=False,
        )
    assert program is not None
    _drop_zero_biases(program.model)
    model: Any = program.model_proto
    graph = model.graph
    for weight in graph.initializer:
        if (name := weight.name) in halved:
            weight.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(weight).astype(np.float16), f"{name}.half"))
            graph.node.insert(0, helper.make_node("Cast", [weight.name], [name], to=TensorProto.FLOAT))
    # The exporter's notes hold stack traces, with the paths of whoever trained.
    for part in (model, graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        part.ClearField("metadata_props")
    graph.ClearField("value_info")
    return bytes(model.SerializeToString())


def _drop_zero_biases(model: Any) -> None:
    """The exporter computes a missing bias from the layer's input, and then no batch norm can be folded."""
    for node in model.graph:
        maker = node.inputs[2].producer() if node.op_type == "Conv" and len(node.inputs) > 2 else None
        if maker and maker.op_type == "Expand":
            node.replace_input_with(2, None)
    remove_unused_nodes(model)
