"""An eight-bit copy of a road model, which a CPU runs in a little over half the time."""

import logging
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import onnx
import onnxruntime
from onnxruntime.quantization import QuantType, quantize_static

from fieldbot_core.errors import InputError
from fieldbot_core.model_settings import ModelSettings
from fieldbot_core.values import Floats, Picture
from fieldbot_learn.datasets import MaskSample
from fieldbot_learn.road_scores import score_road
from fieldbot_perception.backends.choice import open_backend
from fieldbot_perception.bundle import Bundle
from fieldbot_perception.segmenter import Segmenter

MOST_LOSS = 0.005
"""Of mean IoU."""
_MOST_PICTURES = 400


def quantised(bundle: Bundle, samples: Sequence[MaskSample]) -> Bundle:
    """Half of the samples give the activations' ranges. A copy that does worse on the others is refused."""
    if len(samples) < 2:
        raise InputError("an eight-bit copy needs at least two pictures")
    samples = samples[:: -(-len(samples) // _MOST_PICTURES)]
    full = _segmenter(replace(bundle, int8=None))
    inputs = [full.input_for(Picture(0, sample.read()[0])) for sample in samples[::2]]
    result = replace(bundle, int8=_to_int8(bundle.model, inputs))
    before, after = (score_road(each, samples[1::2])["mean_iou"] for each in (full, _segmenter(result)))
    if after < before - MOST_LOSS:
        raise InputError(f"in eight bits, the mean IoU would fall from {before:.3f} to {after:.3f}")
    return result


def _segmenter(bundle: Bundle) -> Segmenter:
    return Segmenter(
        ModelSettings(model=str(bundle.folder), backend="cpu"), lambda _, *rest: open_backend(bundle, *rest)
    )


def _to_int8(model: bytes, inputs: list[Floats]) -> bytes:
    with tempfile.TemporaryDirectory() as scratch:
        folded, result = Path(scratch, "folded.onnx"), Path(scratch, "int8.onnx")
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = str(folded)
        session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        feeds = iter([{session.get_inputs()[0].name: planes[None]} for planes in inputs])
        nodes = onnx.load(folded).graph.node
        head = max(index for index, node in enumerate(nodes) if node.op_type == "Conv")
        logging.disable(logging.WARNING)  # It advises the folding that has just been done.
        try:
            quantize_static(
                folded,
                result,
                SimpleNamespace(get_next=lambda: next(feeds, None)),
                per_channel=True,
                reduce_range=True,  # AVX2 adds pairs of products in sixteen bits, which full weights would overflow.
                activation_type=QuantType.QUInt8,
                nodes_to_exclude=[node.name for node in nodes[head:]],
            )
        finally:
            logging.disable(logging.NOTSET)
        return result.read_bytes()
