"""Lets several stages that have the same model and the same picture share one run of it."""

import numpy as np

from fieldbot_core.model_settings import BackendName
from fieldbot_core.values import Floats
from fieldbot_perception.backends.choice import Backend, open_backend
from fieldbot_perception.bundle import Bundle


class SharedBackends:
    def __init__(self) -> None:
        self._open: dict[tuple[str, str], Backend] = {}

    def open(self, bundle: Bundle, name: BackendName, threads: int) -> Backend:
        key = bundle.manifest.int8_sha256 or bundle.manifest.sha256, name
        if key not in self._open:
            self._open[key] = _Remembering(open_backend(bundle, name, threads))
        return self._open[key]


class _Remembering:
    """Keeps the last result for each input size."""

    def __init__(self, backend: Backend) -> None:
        self._backend, self.name, self.outputs = backend, backend.name, backend.outputs
        self._last: dict[tuple[int, ...], tuple[Floats, list[Floats]]] = {}

    def __call__(self, planes: Floats) -> list[Floats]:
        if planes.shape not in self._last or not np.array_equal(self._last[planes.shape][0], planes):
            self._last[planes.shape] = planes, self._backend(planes)
        return self._last[planes.shape][1]
