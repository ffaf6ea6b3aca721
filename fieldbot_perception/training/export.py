"""From a trained network to a bundle."""

import copy
import hashlib
import logging
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper

from fieldbot_core.schema import write_tree
from fieldbot_perception.backends.onnx_runtime import OnnxRuntime
from fieldbot_perception.bundle import MANIFEST_FILE, MODEL_FILE, Manifest, load_bundle
from fieldbot_perception.training.recipe import Recipe
from fieldbot_perception.training.task import TrainingTask

TOLERANCE = 1e-3
"""The largest difference from torch, as a share of an output's range."""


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
    pairs = zip(
        OnnxRuntime(load_bundle(folder), 1)(planes),
        expected if isinstance(expected, tuple) else [expected],
        strict=True,
    )
    # A percentile, because two nearly equal scores may swap places as a peak.
    difference = max(
        np.percentile(np.abs(got - want[0].numpy()), 99) / max(1, want.abs().max().item()) for got, want in pairs
    )
    if not difference <= TOLERANCE:
        (folder / MANIFEST_FILE).unlink()
        raise RuntimeError(f"the exported model differs from torch by {difference:.2g}")
    return float(difference)


def write_manifest(manifest: Manifest, folder: Path) -> None:
    write_tree(manifest.model_dump(mode="json"), folder / MANIFEST_FILE)


def _round_weights(network: torch.nn.Module) -> set[str]:
    """Rounds the kernels to half precision in place, and returns their names."""
    kernels = {name: parameter for name, parameter in network.named_parameters() if parameter.ndim > 1}
    for kernel in kernels.values():
        kernel.data = kernel.data.half().float().contiguous()
    return set(kernels)


def _to_onnx(network: torch.nn.Module, example: torch.Tensor, task: TrainingTask, halved: set[str]) -> onnx.ModelProto:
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
            optimize=False,
            verbose=False,
        )
    assert program is not None
    model: onnx.ModelProto = program.model_proto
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
