"""From a trained network to a bundle."""

import copy
import hashlib
import logging
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torchvision  # noqa: F401 - registers its operators
from onnx import TensorProto, helper, numpy_helper
from onnxscript import opset18

from fieldbot_core.schema import write_tree
from fieldbot_perception.backends.onnx_runtime import OnnxRuntime
from fieldbot_perception.bundle import MANIFEST_FILE, MODEL_FILE, Manifest, load_bundle
from fieldbot_perception.training.recipe import Recipe
from fieldbot_perception.training.task import TrainingTask

TOLERANCE = 1e-3
"""The largest difference from torch: in a probability, or in a corner as a share of the picture."""


def export_bundle(task: TrainingTask, recipe: Recipe, folder: Path) -> float:
    """Writes the bundle and returns how far ONNX Runtime's outputs are from torch's."""
    network = copy.deepcopy(task.deployed()).cpu().eval()
    halved = _round_weights(network)
    planes = task.probe()
    content = _to_onnx(network, torch.from_numpy(planes)[None], task, halved).SerializeToString()
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MODEL_FILE).write_bytes(content)
    manifest = Manifest(
        task=recipe.task,
        network=recipe.network,
        classes=recipe.classes,
        input_size=recipe.input_size,
        keeps_aspect=task.any_size,
        thresholds=task.thresholds,
        sha256=hashlib.sha256(content).hexdigest(),
        pretrained=f"{recipe.trunk} (timm; ImageNet)" if recipe.trunk and recipe.pretrained else None,
        training_data=task.provenance,
    )
    write_manifest(manifest, folder)

    with torch.no_grad():
        expected = network(torch.from_numpy(planes)[None])
    difference = _difference(
        [torch.from_numpy(output) for output in OnnxRuntime(load_bundle(folder), 1)(planes)], expected
    )
    if not difference <= TOLERANCE:
        (folder / MANIFEST_FILE).unlink()
        raise RuntimeError(f"the exported model differs from torch by {difference:.2g}")
    return difference


def write_manifest(manifest: Manifest, folder: Path) -> None:
    write_tree(manifest.model_dump(mode="json"), folder / MANIFEST_FILE)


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


def _to_onnx(network: torch.nn.Module, example: torch.Tensor, task: TrainingTask, halved: set[str]) -> Any:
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
            output_names=list(task.outputs),
            opset_version=18,
            dynamic_shapes=(sides,) if task.any_size else None,
            custom_translation_table={torch.ops.torchvision.roi_pool.default: _roi_pool},
            optimize=False,
            verbose=False,
        )
    assert program is not None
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
    return model
