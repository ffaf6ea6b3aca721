"""Lets stages that have the same model share it."""

import threading
from weakref import WeakValueDictionary

import numpy as np

from fieldbot_core.model_settings import BackendName
from fieldbot_core.values import Floats, Pixels
from fieldbot_perception.backends.choice import Backend, open_backend
from fieldbot_perception.bundle import Bundle

_Key = tuple[str, str | None, str, int]
_in_use: WeakValueDictionary[_Key, Backend] = WeakValueDictionary()
_opening = threading.Lock()


def open_shared(bundle: Bundle, name: BackendName, threads: int) -> Backend:
    """All in this process who ask for the same get one backend, with one copy of the weights, from any thread."""
    key = bundle.manifest.sha256, bundle.manifest.int8_sha256, name, threads
    with _opening:
        backend = _in_use[key] = _in_use.get(key) or open_backend(bundle, name, threads)
    return backend


class SharedBackends:
    """Stages that also have the same picture share one run of the model. For one thread."""

    def __init__(self) -> None:
        self._open: dict[Backend, Backend] = {}

    def open(self, bundle: Bundle, name: BackendName, threads: int) -> Backend:
        backend = open_shared(bundle, name, threads)
        return self._open.setdefault(backend, _Remembering(backend))


class _Remembering:
    """Keeps the last result for each input size."""

    def __init__(self, backend: Backend) -> None:
        self._backend, self.name = backend, backend.name
        self._last: dict[tuple[int, ...], tuple[Pixels, list[Floats]]] = {}

    @property
    def outputs(self) -> list[str]:
        return self._backend.outputs

    def __call__(self, bgr: Pixels, steady: bool = False) -> list[Floats]:
        if bgr.shape not in self._last or not np.array_equal(self._last[bgr.shape][0], bgr):
            self._last[bgr.shape] = bgr, self._backend(bgr, steady)
        return self._last[bgr.shape][1]
