"""Runs a bundle with OpenVINO on the CPU."""

import threading
from contextlib import nullcontext

import cv2
import openvino
from openvino.preprocess import PrePostProcessor

from fieldbot_core.errors import InputError
from fieldbot_core.values import Floats, Pixels
from fieldbot_perception.backends.processor import Precision
from fieldbot_perception.bundle import Bundle, Normalisation

_FIRST_CALL = threading.Lock()
"""OpenVINO's binding sets itself up in a process's first call, and hangs for good if two threads make that at once."""


class OpenVino:
    """Compiled once for all input sizes: a model for one size is a tenth faster, but takes its own memory."""

    def __init__(self, bundle: Bundle, threads: int, precision: Precision) -> None:
        options = {
            "INFERENCE_NUM_THREADS": threads,
            "INFERENCE_PRECISION_HINT": "bf16" if precision == "bfloat16" else "f32",
            "ENABLE_CPU_PINNING": False,  # Pinned, every node would take the same core.
        }
        core = openvino.Core()
        try:
            model = core.read_model(bundle.int8 if precision == "int8" else bundle.model)
            model = _taking_bytes(model, bundle.manifest.normalisation)
            self._request = core.compile_model(model, "CPU", options).create_infer_request()
        except RuntimeError as error:
            raise InputError(f"OpenVINO cannot load the model in {bundle.folder}: {error}") from error
        self._turn, self._has_run = threading.Lock(), False
        self.outputs: list[str] = [output.any_name for output in model.outputs]
        self.name = f"OpenVINO, CPU, {precision}"

    def __call__(self, bgr: Pixels) -> list[Floats]:
        batch = cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)[None]
        with self._turn, nullcontext() if self._has_run else _FIRST_CALL:
            # Handed to `infer`, the input would cost a tenth of a millisecond more.
            self._request.set_input_tensor(openvino.Tensor(batch, shared_memory=True))
            outputs = self._request.infer()
            self._has_run = True
        return [output[0] for output in outputs.to_tuple()]


def _taking_bytes(model: openvino.Model, normalisation: Normalisation) -> openvino.Model:
    """It then normalises in one pass with its first layer's own conversion. The order of the steps decides that."""
    builder = PrePostProcessor(model)
    picture = builder.input()
    picture.tensor().set_element_type(openvino.Type.u8).set_layout(openvino.Layout("NHWC"))
    picture.model().set_layout(openvino.Layout("NCHW"))
    steps = picture.preprocess().convert_layout(openvino.Layout("NCHW")).convert_element_type(openvino.Type.f32)
    steps.mean([255 * each for each in normalisation.mean]).scale([255 * each for each in normalisation.std])
    return builder.build()
