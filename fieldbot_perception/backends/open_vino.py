"""Runs a bundle with OpenVINO on the CPU: its eight-bit copy, or else in bfloat16 where the processor has that."""

from functools import lru_cache
from typing import Any

import openvino

from fieldbot_core.errors import InputError
from fieldbot_core.values import Floats
from fieldbot_perception.bundle import Bundle


class OpenVino:
    def __init__(self, bundle: Bundle, threads: int) -> None:
        self._core = openvino.Core()
        try:
            self._model = self._core.read_model(bundle.int8 or bundle.model)
        except RuntimeError as error:
            raise InputError(f"OpenVINO cannot load the model in {bundle.folder}: {error}") from error
        # Never float16, Arm's default: corners would be rounded to a quarter of a pixel or worse.
        has_bf16 = "BF16" in self._core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
        precision = "bf16" if has_bf16 and not bundle.int8 else "f32"
        self._options = {
            "INFERENCE_NUM_THREADS": threads,
            "INFERENCE_PRECISION_HINT": precision,
            "ENABLE_CPU_PINNING": False,  # Pinned, every node would take the same core.
        }
        self._request = lru_cache(maxsize=8)(self._compile)
        self.outputs: list[str] = [output.any_name for output in self._model.outputs]
        self.name = f"OpenVINO, CPU, {'int8' if bundle.int8 else precision}"

    def __call__(self, planes: Floats) -> list[Floats]:
        return [output[0] for output in self._request(planes.shape).infer([planes[None]], share_inputs=True).values()]

    def _compile(self, shape: tuple[int, ...]) -> Any:
        """For one size, which runs faster than a model that takes any."""
        self._model.reshape([1, *shape])
        return self._core.compile_model(self._model, "CPU", self._options).create_infer_request()
