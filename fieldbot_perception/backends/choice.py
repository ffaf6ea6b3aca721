"""Opens the backend that was asked for, or fails. None stands in for another."""

from collections.abc import Callable
from typing import Protocol

from fieldbot_core.errors import InputError
from fieldbot_core.model_settings import BackendName
from fieldbot_core.values import Floats, Pixels
from fieldbot_perception.backends.processor import this_processor
from fieldbot_perception.bundle import Bundle


class Backend(Protocol):
    name: str

    @property
    def outputs(self) -> list[str]: ...

    def __call__(self, bgr: Pixels, steady: bool = False) -> list[Floats]:
        """The outputs for one picture of the input's size. Several threads may call it.

        `steady` says that this size will keep coming, as from a camera, so that it pays to prepare for it.
        """


Opener = Callable[[Bundle, BackendName, int], Backend]


def open_backend(bundle: Bundle, name: BackendName, threads: int) -> Backend:
    """Each library is imported only when it is chosen: together they would cost seconds and hundreds of megabytes."""
    processor = this_processor()
    if name == "auto":
        name = processor.runtime_for(bundle.manifest)
    try:
        if name == "openvino":
            from fieldbot_perception.backends.open_vino import OpenVino

            return OpenVino(bundle, threads, processor.precision_for(bundle.manifest))
        if name == "torch":
            from fieldbot_learn.networks.torch_backend import EagerTorch

            return EagerTorch(bundle, threads)
        from fieldbot_perception.backends.onnx_runtime import OnnxRuntime

        return OnnxRuntime(bundle, threads, name)
    except ModuleNotFoundError as error:
        raise InputError(f"the backend {name} needs the package {error.name}; install it, or choose another") from error
