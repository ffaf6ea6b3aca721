"""Runs a bundle with ONNX Runtime."""

import onnxruntime

from fieldbot_core.errors import InputError
from fieldbot_core.values import Floats, Pixels
from fieldbot_perception.bundle import Bundle

_PROVIDERS = {
    "cpu": ["CPUExecutionProvider"],
    "cuda": ["CUDAExecutionProvider"],
    "tensorrt": ["TensorrtExecutionProvider", "CUDAExecutionProvider"],
}


class OnnxRuntime:
    def __init__(self, bundle: Bundle, threads: int, backend: str = "cpu") -> None:
        providers = _PROVIDERS[backend]
        if providers[0] not in onnxruntime.get_available_providers():
            raise InputError(f"the backend {backend} needs {providers[0]}; install onnxruntime-gpu, or choose another")
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        # A detector's copy has a step for each channel, which ONNX Runtime would apply in floating point.
        int8 = bundle.int8 if backend == "cpu" and bundle.manifest.task == "road" else None
        try:
            self._session = onnxruntime.InferenceSession(
                int8 or bundle.model, options, providers, enable_fallback=False
            )
        except Exception as error:  # ONNX Runtime's errors share no narrower base.
            raise InputError(f"ONNX Runtime cannot load the model in {bundle.folder}: {error}") from error
        if self._session.get_providers()[0] != providers[0]:
            raise InputError(f"{providers[0]} did not start; check the GPU's driver and libraries")
        self._input, self._normalisation = self._session.get_inputs()[0].name, bundle.manifest.normalisation
        self.outputs: list[str] = [output.name for output in self._session.get_outputs()]
        self.name = f"ONNX Runtime, {providers[0]}" + ", int8" * bool(int8)

    def __call__(self, bgr: Pixels, steady: bool = False) -> list[Floats]:
        return self.forward(self._normalisation.apply(bgr))

    def forward(self, planes: Floats) -> list[Floats]:
        return [output[0] for output in self._session.run(None, {self._input: planes[None]})]
