"""Fieldbot's stages against the papers' networks in eager torch: side by side, on one thread."""

import itertools
from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import numpy as np

from fieldbot_core.camera import Camera, mount_matrix
from fieldbot_core.errors import InputError
from fieldbot_core.lens import Lens
from fieldbot_core.pictures import list_pictures, read_picture
from fieldbot_core.poses import PoseHistory
from fieldbot_core.settings import Mount, Settings
from fieldbot_core.values import Picture, Pixels
from fieldbot_learn.generated.film_pictures import film_picture
from fieldbot_learn.networks import references
from fieldbot_learn.training.recipe import data_folder
from fieldbot_nav.lanes.navigator import Navigator
from fieldbot_perception.bundle import Normalisation
from fieldbot_perception.detector import Detector
from fieldbot_perception.segmenter import Segmenter
from fieldbot_sim.materials import Materials
from fieldbot_sim.scenarios import simulated_settings
from fieldbot_tools.bench.scene import view
from fieldbot_tools.bench.timing import Jobs, detection, times_ms

_ROAD_FRAME, _FILM_FRAME = (1900, 1180), (1280, 720)
_REAL_MOUNT, _REAL_HFOV_DEG = Mount(height_m=0.87, pitch_deg=1.8, yaw_deg=-6.6), 69.4
"""Of the drive `rows/seq_caterra`."""
_RATIOS = {
    "road_vs_eager_quarter_unet": ("eager quarter-unet", "road"),
    "road_fast_vs_eager_quarter_unet": ("eager quarter-unet", "road-fast"),
    "film_vs_faster_rcnn": ("eager faster-rcnn", "film"),
}
_ROAD_TURNS = 8
"""In each round. Short turns even out a processor whose speed changes from one second to the next."""


def measure_ratios(settings: Settings, rounds: int) -> dict[str, Any]:
    cv2.setNumThreads(1)
    kind, camera, rows, litter = _pictures(settings)
    row = Normalisation().apply(cv2.resize(rows[0], (128, 128)))
    scrap = Normalisation().apply(cv2.resize(litter[0], (600, 600)))
    road_jobs: Jobs = {"eager quarter-unet": (references.quarter_unet(row), 5)}
    jobs: Jobs = {"eager faster-rcnn": (references.faster_rcnn(scrap), 1)}
    models: dict[str, Segmenter | Detector] = {}
    for name in ("road", "road-fast"):
        models[name] = segmenter = Segmenter(settings.road.model_copy(update={"model": name, "threads": 1}))
        road_jobs[name] = _road_stage(segmenter, Navigator(settings, PoseHistory()), camera, rows), 20
    for name, frames in (("film", litter), ("people", rows)):
        models[name] = detector = Detector(getattr(settings, name).model_copy(update={"threads": 1}), steady=True)
        jobs[name] = detection(detector, frames), 20
    inputs = {
        name: model.input_for(Picture(0, (litter if name == "film" else rows)[0])) for name, model in models.items()
    }
    jobs |= {f"{name} forward": (partial(model.backend, inputs[name], True), 10) for name, model in models.items()}
    precisions = {name: _precision(model) for name, model in models.items()}
    products = {each: (references.matrix_product(each), 10) for each in sorted({*precisions.values()})}
    times = times_ms(road_jobs, _ROAD_TURNS * rounds) | times_ms(jobs | products, rounds)
    forward_ms = {name: float(np.median(times.pop(f"{name} forward"))) for name in models}
    peaks = {each: references.PRODUCT_OPERATIONS / min(times.pop(each)) / 1e6 for each in products}
    results = {
        name: {"median_ms": round(np.median(each), 2), "p95_ms": round(np.percentile(each, 95), 2)}
        for name, each in times.items()
    }
    for name, model in models.items():
        results[name] |= _model_figures(model, inputs[name], forward_ms[name], peaks[precisions[name]])
    ratios = {
        key: round(results[slow]["median_ms"] / results[fast]["median_ms"], 2) for key, (slow, fast) in _RATIOS.items()
    }
    return {
        "pictures": kind,
        "ratios": ratios,
        "peak_gflops": {key: round(value) for key, value in peaks.items()},
        "results": results,
    }


def _pictures(settings: Settings) -> tuple[str, Camera, list[Pixels], list[Pixels]]:
    """Real ones where the data sets are at hand, scaled to the frames' sizes."""
    try:
        rows, litter = (
            list(map(read_picture, list_pictures(data_folder(folder))[:12]))
            for folder in ("rows/seq_caterra/frames", "film/taco_film/val/images")
        )
        kind, camera = "real", Camera(Lens.from_field_of_view(_ROAD_FRAME, _REAL_HFOV_DEG), mount_matrix(_REAL_MOUNT))
    except InputError:
        simulated = simulated_settings(settings)
        assert simulated.front.mount
        pixels, lens = view("front", simulated, _ROAD_FRAME)
        rows, litter = [pixels], [film_picture(np.random.default_rng(seed), Materials())[0] for seed in range(4)]
        kind, camera = "simulated", Camera(lens, mount_matrix(simulated.front.mount))
    return (
        kind,
        camera,
        [cv2.resize(each, _ROAD_FRAME) for each in rows],
        [cv2.resize(each, _FILM_FRAME) for each in litter],
    )


def _road_stage(
    segmenter: Segmenter, navigator: Navigator, camera: Camera, frames: list[Pixels]
) -> Callable[[], object]:
    pictures = (Picture(index / 30, pixels) for index, pixels in enumerate(itertools.cycle(frames + frames[::-1])))
    return lambda: navigator.update(segmenter.segment(next(pictures)), camera)


def _precision(model: Segmenter | Detector) -> str:
    return next((each for each in ("int8", "bfloat16") if model.backend.name.endswith(each)), "float32")


def _model_figures(
    model: Segmenter | Detector, pixels: Pixels, forward_ms: float, peak_gflops: float
) -> dict[str, Any]:
    """The arithmetic rate of the network alone, and the scores in its manifest."""
    manifest = model.manifest
    figures: dict[str, Any] = {"backend": model.backend.name, "forward_ms": round(forward_ms, 2)}
    if manifest.architecture:
        gflops = references.operations(manifest, (pixels.shape[1], pixels.shape[0])) / forward_ms / 1e6
        figures |= {"gflops": round(gflops), "share_of_peak": round(gflops / peak_gflops, 2)}
    metric = "mean_iou" if manifest.task == "road" else "ap50"
    return figures | {metric: [scores[metric] for scores in manifest.scores.values()]}
