"""Runs a bundle with OpenVINO on the CPU."""

import mmap
import threading
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
import openvino
from openvino.preprocess import PrePostProcessor

from fieldbot_core.errors import SetupError
from fieldbot_core.values import Floats, Pixels
from fieldbot_perception.backends.kept_models import KeptModel
from fieldbot_perception.backends.processor import Precision, this_processor
from fieldbot_perception.bundle import Bundle, Normalisation

_FIRST_CALL = threading.Lock()
"""OpenVINO's binding sets itself up in a process's first call, and hangs for good if two threads make that at once."""
_MOST_SIZES = 3
_Shape = tuple[int, ...]


class OpenVino:
    """The small detector is a tenth faster when it is compiled for one size, but each size takes 20 MB or more."""

    def __init__(self, bundle: Bundle, threads: int, precision: Precision) -> None:
        self._folder, self._normalisation = bundle.folder, bundle.manifest.normalisation
        self._model = bundle.int8 if precision == "int8" and bundle.int8 else bundle.model
        self._options = {
            "INFERENCE_NUM_THREADS": threads,
            "INFERENCE_PRECISION_HINT": "bf16" if precision == "bfloat16" else "f32",
            "ENABLE_CPU_PINNING": False,  # Pinned, every node would take the same core.
        }
        self._turn, self._fits_sizes = threading.Lock(), bundle.manifest.network == "small"
        self._requests: dict[_Shape | None, openvino.InferRequest] = {}
        self._files: list[mmap.mmap] = []
        self._has_run: set[tuple[_Shape | None, _Shape]] = set()
        self.name = f"OpenVINO, CPU, {precision}"
        if not self._fits_sizes:
            self._request_for(None)

    @property
    def outputs(self) -> list[str]:
        with self._turn:
            return [output.any_name for output in self._request_for(None).model_outputs]

    def __call__(self, bgr: Pixels, steady: bool = False) -> list[Floats]:
        batch = np.array([cv2.split(bgr)[::-1]])
        with self._turn:
            has_room = batch.shape in self._requests or len(self._requests.keys() - {None}) < _MOST_SIZES
            fixed = batch.shape if steady and self._fits_sizes and has_room else None
            request = self._request_for(fixed)
            if (fixed, batch.shape) in self._has_run:
                return _run(request, batch)
            with _FIRST_CALL:
                outputs = _run(request, batch)
            self._has_run.add((fixed, batch.shape))
            for file in self._files:  # The first run has copied the weights into the order that its kernels need.
                file.madvise(mmap.MADV_DONTNEED)
            return outputs

    def _request_for(self, shape: _Shape | None) -> openvino.InferRequest:
        if shape not in self._requests:
            try:
                self._requests[shape] = self._compiled(shape).create_infer_request()
            except RuntimeError as error:
                raise SetupError(f"OpenVINO cannot load the model in {self._folder}: {error}") from error
        return self._requests[shape]

    def _compiled(self, shape: _Shape | None) -> openvino.CompiledModel:
        core, code = openvino.Core(), Path(__file__).read_bytes()
        setting = self._normalisation, shape, self._options, openvino.get_version(), sorted(this_processor().flags)
        kept = KeptModel(self._model, code, repr(setting).encode())
        if file := kept.read():
            self._files.append(file)
            with _FIRST_CALL:
                content = openvino.Tensor(np.frombuffer(file, np.uint8), shared_memory=True)
            with suppress(RuntimeError):
                return core.import_model(content, "CPU", self._options)
        model = core.read_model(self._model)
        if shape:
            model.reshape(list(shape))
        compiled = core.compile_model(_taking_bytes(model, self._normalisation), "CPU", self._options)
        kept.write(compiled.export_model().getvalue())
        return compiled


def _run(request: openvino.InferRequest, batch: Pixels) -> list[Floats]:
    # Handed to `infer`, the input would cost a tenth of a millisecond more.
    request.set_input_tensor(openvino.Tensor(batch, shared_memory=True))
    return [output[0] for output in request.infer().to_tuple()]


def _taking_bytes(model: openvino.Model, normalisation: Normalisation) -> openvino.Model:
    """It then normalises in one pass with its first layer's own conversion."""
    builder = PrePostProcessor(model)
    picture = builder.input()
    picture.tensor().set_element_type(openvino.Type.u8)
    picture.model().set_layout(openvino.Layout("NCHW"))
    steps = picture.preprocess().convert_element_type(openvino.Type.f32)
    steps.mean([255 * each for each in normalisation.mean]).scale([255 * each for each in normalisation.std])
    return builder.build()
