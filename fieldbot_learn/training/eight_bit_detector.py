"""Rewrites the small detector so that OpenVINO runs its convolutions on bytes.

A MobileNet's channels differ a hundredfold in range, so each gets a step of its own, which the next kernel takes up.
The heads, the shortcuts and the squeeze-and-excitation gates stay in floating point.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnxscript import optimizer

from fieldbot_core.values import Floats
from fieldbot_learn.training.layer_inputs import LayerInput, layer_inputs

_HEADS = 2
_LEAST_RANGE = 0.5
"""Of the median channel's: a channel that these pictures hardly stir may answer to others."""
_HEADROOM = 1.1
_DAMPING = 0.01


def detector_in_eight_bits(content: bytes, inputs: Iterable[Floats]) -> bytes:
    model: Any = optimizer.optimize(onnx.load_from_string(content), input_size_limit=2**24, output_size_limit=2**24)
    graph, seen = model.graph, layer_inputs(model, inputs)
    rewriter, body = _Rewriter(graph), list(seen)[:-_HEADS]
    for node in graph.node:
        if node.output[0] in body:
            rewriter.convert(node, seen[node.output[0]])
        rewriter.nodes.append(helper.make_node(node.op_type, node.input, node.output))
        rewriter.nodes[-1].attribute.extend(node.attribute)
    used = {name for node in rewriter.nodes for name in node.input}
    weights = [numpy_helper.from_array(value, name) for name, value in rewriter.weights.items() if name in used]
    result = helper.make_graph(rewriter.nodes, graph.name, graph.input, graph.output, weights)
    return bytes(helper.make_model_gen_version(result, opset_imports=model.opset_import).SerializeToString())


class _Rewriter:
    def __init__(self, graph: Any) -> None:
        self.weights = {weight.name: numpy_helper.to_array(weight) for weight in graph.initializer}
        self.nodes: list[Any] = []
        layers = [node for node in graph.node if node.op_type == "Conv"]
        self._padded = {layer.input[0] for layer in layers if self.weights[layer.input[1]].shape[2] > 1}
        self._bytes: dict[str, tuple[str, Floats, Floats]] = {}

    def convert(self, layer: Any, seen: LayerInput) -> None:
        source, kernel, bias = layer.input[0], *(self.weights.get(name, 0) for name in [*layer.input, ""][1:3])
        assert isinstance(kernel, np.ndarray)
        if seen.is_pooled:
            steps, offsets = np.ones_like(seen.low), np.zeros_like(seen.low)
        else:
            if source not in self._bytes:
                self._bytes[source] = self._to_bytes(source, seen)
            source, steps, offsets = self._bytes[source]
        groups = len(seen.mean)
        # Across channels, AVX2 adds pairs of products in sixteen bits, which full weights would overflow.
        largest = 127 if seen.is_pooled or kernel.shape[1] == 1 else 63
        steps, offsets = (np.repeat(each, kernel[0, 0].size).reshape(groups, 1, -1) for each in (steps, offsets))
        wanted = kernel.reshape(groups, len(kernel) // groups, -1) * steps
        whole, scales = _rounded(wanted, seen.covariance / steps / steps.swapaxes(1, 2), largest)
        # The bias takes up the inputs' offsets, and the mean error of the rounding.
        shift = (wanted - whole * scales) * seen.mean[:, None] / steps - whole * scales * offsets
        packed = whole.reshape(kernel.shape).astype(np.int8)
        kernel_name = self._node("DequantizeLinear", self._constant(packed), self._floats(scales.ravel()), axis=0)
        layer.input[:] = source, kernel_name, self._floats(bias + shift.sum(axis=2).ravel())

    def _to_bytes(self, source: str, seen: LayerInput) -> tuple[str, Floats, Floats]:
        """The new tensor's name, and for each channel the step and the offset that are left in it."""
        low, high = _HEADROOM * seen.low, _HEADROOM * np.maximum(seen.high, _LEAST_RANGE * np.median(seen.high) + 1e-4)
        if source in self._padded and low.min() < 0:  # The padding needs one zero for all channels.
            zero = int(np.clip(255 * np.quantile(-low / (high - low), 0.75), 8, 128))
            steps, zeros = np.maximum(high / (255 - zero), -low / zero), np.full(len(low), zero)
        else:
            zero, steps = 0, (high - low) / 255
            zeros = np.round(-low / steps)
        whole = self._node("QuantizeLinear", source, self._floats(steps), self._constant(zeros.astype(np.uint8)))
        return (
            self._node("DequantizeLinear", whole, self._floats(1), self._constant(np.uint8(zero))),
            steps,
            zeros - zero,
        )

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        self.nodes.append(helper.make_node(operator, inputs, [name := f"n{len(self.nodes)}"], **attributes))
        return name

    def _constant(self, value: Any) -> str:
        self.weights[name := f"c{len(self.weights)}"] = np.asarray(value)
        return name

    def _floats(self, value: Any) -> str:
        return self._constant(np.asarray(value, np.float32))


def _rounded(kernels: Floats, covariance: Floats, largest: int) -> tuple[Floats, Floats]:
    """Whole numbers and their scales, for kernels of shape (groups, outputs, inputs).

    Inputs that vary together make up for each other's rounding, as in GPTQ (Frantar et al., 2022).
    """
    scales = np.maximum(np.abs(kernels).max(axis=2, keepdims=True), 1e-9) / largest
    weights, count = kernels / scales, kernels.shape[2]
    damping = _DAMPING * np.trace(covariance, axis1=1, axis2=2) / count + 1e-6
    spread = np.linalg.cholesky(np.linalg.inv(covariance + damping[:, None, None] * np.eye(count)))
    for index in range(count):
        error = weights[..., index] - np.clip(np.round(weights[..., index]), -largest, largest)
        weights[..., index:] -= (error / spread[:, index, index, None])[..., None] * spread[:, None, index:, index]
    return np.round(weights), scales
