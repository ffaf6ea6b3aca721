"""What each convolution of a network gets to see, over some pictures."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import onnx
import onnxruntime
from numpy.lib.stride_tricks import sliding_window_view

from fieldbot_core.values import Floats

_PLACES = 128
"""Sampled in each picture."""


class LayerInput:
    """The range of each channel, and the mean and covariance of the values under each group's kernel."""

    def __init__(self, kernel_shape: tuple[int, ...]) -> None:
        self._shape = kernel_shape
        self.low: Any = 0.0
        self.high: Any = 0.0
        self.is_pooled = False
        self._sum: Any = 0.0
        self._products: Any = 0.0
        self._count = 0

    def add_map(self, values: Floats, rng: np.random.Generator) -> None:
        self.low, self.high = np.minimum(self.low, values.min((1, 2))), np.maximum(self.high, values.max((1, 2)))
        self.is_pooled = values[0].size == 1
        rows, columns = (side // 2 for side in self._shape[2:])
        padded = np.pad(values, ((0, 0), (rows, rows), (columns, columns)))
        places = rng.integers(values.shape[1:], size=(min(_PLACES, values[0].size), 2))
        windows = sliding_window_view(padded, self._shape[2:], (1, 2))[:, places[:, 0], places[:, 1]]
        patches = np.moveaxis(windows, 1, -1).reshape(len(values) // self._shape[1], -1, len(places)).astype(float)
        self._sum += patches.sum(axis=2)
        self._products += patches @ patches.swapaxes(1, 2)
        self._count += len(places)

    @property
    def mean(self) -> Floats:
        return np.asarray(self._sum / self._count)

    @property
    def covariance(self) -> Floats:
        return np.asarray(self._products / self._count - self.mean[:, :, None] * self.mean[:, None])


def layer_inputs(model: Any, inputs: Iterable[Floats]) -> dict[str, LayerInput]:
    """By the name of the convolution's output."""
    shapes = {weight.name: tuple(weight.dims) for weight in model.graph.initializer}
    layers = [node for node in model.graph.node if node.op_type == "Conv"]
    seen = {layer.output[0]: LayerInput(shapes[layer.input[1]]) for layer in layers}
    opened, names = onnx.load_from_string(model.SerializeToString()), sorted({layer.input[0] for layer in layers})
    opened.graph.ClearField("output")
    opened.graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, names))
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(opened.SerializeToString(), options, ["CPUExecutionProvider"])
    rng = np.random.default_rng(0)
    for planes in inputs:
        maps = dict(zip(names, session.run(names, {model.graph.input[0].name: planes[None]}), strict=True))
        for layer in layers:
            seen[layer.output[0]].add_map(maps[layer.input[0]][0], rng)
    return seen
