"""Takes a network's weights from a bundle, whose ONNX file keeps them under their torch names."""

import onnx
import torch
from onnx import numpy_helper

from fieldbot_core.errors import InputError
from fieldbot_perception.bundle import load_bundle
from fieldbot_perception.training.task import TrainingTask


def start_from(model: str, task: TrainingTask, share: float = 1.0) -> None:
    """With a share under one, the bundle's weights are blended with the network's."""
    bundle = load_bundle(model)
    stored = {
        weight.name.removesuffix(".half"): torch.tensor(numpy_helper.to_array(weight))
        for weight in onnx.load_from_string(bundle.model).graph.initializer
    }
    for name, value in task.deployed().state_dict().items():
        if not name.endswith("num_batches_tracked"):
            if name not in stored or stored[name].shape != value.shape:
                raise InputError(
                    f"{model} is not the recipe's network with the recipe's classes: they differ at {name}"
                )
            value.lerp_(stored[name].to(value), share)
    task.provenance = [
        *(source for source in bundle.manifest.training_data if source not in task.provenance),
        *task.provenance,
    ]
