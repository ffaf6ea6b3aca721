"""An eight-bit copy of a model, which a CPU runs faster."""

import logging
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np
import onnx
import onnxruntime
from onnxruntime.quantization import QuantType, quantize_static

from fieldbot_core.errors import InputError
from fieldbot_core.model_settings import DetectorSettings, ModelSettings
from fieldbot_core.values import Floats, Picture
from fieldbot_learn.datasets import BoxSample, MaskSample
from fieldbot_learn.road_scores import score_road
from fieldbot_learn.training.eight_bit_detector import detector_in_eight_bits
from fieldbot_perception.backends.choice import open_backend
from fieldbot_perception.backends.open_vino import OpenVino
from fieldbot_perception.bundle import Bundle
from fieldbot_perception.detector import Detector
from fieldbot_perception.segmenter import Segmenter

MOST_LOSS = 0.005
"""Of mean IoU."""
MOST_SCORE_CHANGE = 0.02
"""The mean, over a detector's cells that come within half of its threshold."""
FEWEST_FOR_A_DETECTOR = 100
"""Pictures. Fewer leave many channels' ranges unseen."""
_MOST_PICTURES = 400


def quantised(bundle: Bundle, samples: Sequence[Any]) -> Bundle:
    """Half of the samples give the activations' ranges. A copy that does worse on the others is refused."""
    if len(samples) < 2:
        raise InputError("an eight-bit copy needs at least two pictures")
    samples = samples[:: -(-len(samples) // _MOST_PICTURES)]
    return (_road if bundle.manifest.task == "road" else _detector)(bundle, samples[::2], samples[1::2])


def _road(bundle: Bundle, shown: Sequence[MaskSample], others: Sequence[MaskSample]) -> Bundle:
    full = _segmenter(replace(bundle, int8=None))
    inputs = [bundle.manifest.normalisation.apply(full.input_for(Picture(0, sample.read()[0]))) for sample in shown]
    result = replace(bundle, int8=with_matrix_upsampling(_to_int8(bundle.model, inputs), bundle.manifest.input_size))
    before, after = (score_road(each, others)["mean_iou"] for each in (full, _segmenter(result)))
    if after < before - MOST_LOSS:
        raise InputError(f"in eight bits, the mean IoU would fall from {before:.3f} to {after:.3f}")
    return result


def _detector(bundle: Bundle, shown: Sequence[BoxSample], others: Sequence[BoxSample]) -> Bundle:
    """Judged by its scores, since AP on a few pictures moves more by chance than by rounding."""
    if bundle.manifest.network != "small":
        raise InputError(f"of the detectors, only `small` can have an eight-bit copy, not {bundle.manifest.network}")
    if len(shown) + len(others) < FEWEST_FOR_A_DETECTOR:
        raise InputError(f"a detector's eight-bit copy needs at least {FEWEST_FOR_A_DETECTOR} pictures")
    full = Detector(DetectorSettings(model=str(bundle.folder), backend="cpu"))
    inputs, checks = ((full.input_for(Picture(0, sample.read())) for sample in part) for part in (shown, others))
    result = replace(
        bundle, int8=detector_in_eight_bits(bundle.model, map(bundle.manifest.normalisation.apply, inputs))
    )
    copy = OpenVino(result, 1, "int8")
    before, after = np.hstack([[each(pixels)[1].ravel() for each in (full.backend, copy)] for pixels in checks])
    changes = np.abs(after - before)[np.maximum(before, after) >= full.thresholds.score / 2]
    if not len(changes):
        raise InputError("it finds nothing in these pictures, so they cannot check an eight-bit copy")
    if not changes.mean() <= MOST_SCORE_CHANGE:
        raise InputError(f"in eight bits, its scores would change by {changes.mean():.3f} on average")
    return result


def _segmenter(bundle: Bundle) -> Segmenter:
    return Segmenter(
        ModelSettings(model=str(bundle.folder), backend="cpu"), lambda _, *rest: open_backend(bundle, *rest)
    )


def with_matrix_upsampling(content: bytes, size: tuple[int, int]) -> bytes:
    """The light decoder's last doubling as two matrix products: OpenVINO resizes one channel as slowly as sixteen."""
    model = onnx.load_from_string(content)
    nodes = model.graph.node
    if (last := nodes[-2]).op_type != "Resize":
        return content
    for name, side in zip(("across", "down"), size, strict=True):
        matrix = cv2.resize(np.eye(side // 2, dtype=np.float32), (side, side // 2))
        model.graph.initializer.append(onnx.numpy_helper.from_array(matrix if name == "across" else matrix.T, name))
    widening = onnx.helper.make_node("MatMul", [last.input[0], "across"], ["widened"])
    last.CopyFrom(onnx.helper.make_node("MatMul", ["down", "widened"], list(last.output)))
    nodes.insert(len(nodes) - 2, widening)
    return bytes(model.SerializeToString())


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
