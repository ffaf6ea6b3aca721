"""Speed and memory of a bundle."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy as np
import psutil

from fieldbot_core.model_settings import BackendName
from fieldbot_perception.backends.choice import open_backend
from fieldbot_perception.bundle import load_bundle

_SECONDS = 4.0


def measure_model(model: str, name: BackendName) -> dict[str, Any]:
    """In a process of its own, so that one model's memory does not count for the next."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_measure, model, name).result()


def _measure(model: str, name: BackendName) -> dict[str, Any]:
    bundle = load_bundle(model)
    width, height = bundle.manifest.input_size
    pixels = np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)
    before = psutil.Process().memory_info().rss
    backend = open_backend(bundle, name, threads=1)
    backend(pixels, steady=True)
    times: list[float] = []
    while sum(times) < _SECONDS or len(times) < 5:
        start = time.perf_counter()
        backend(pixels, steady=True)
        times.append(time.perf_counter() - start)
    return {
        "model": model,
        "input": f"{width}x{height}",
        "ms": round(1000 * float(np.median(times)), 1),
        "frames/s": round(1 / float(np.median(times)), 1),
        "file MB": round(len(bundle.model) / 1e6, 1),
        "memory MB": round((psutil.Process().memory_info().rss - before) / 1e6),
    }
