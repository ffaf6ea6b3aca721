"""A bundle as a callable on pictures."""

import os
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from fieldbot_core.errors import InputError
from fieldbot_core.model_settings import BackendName, DetectorSettings, ModelSettings
from fieldbot_core.pictures import MAX_PIXELS
from fieldbot_core.schema import validate
from fieldbot_core.values import Picture
from fieldbot_perception.bundle import load_bundle
from fieldbot_perception.detector import Detector
from fieldbot_perception.segmenter import Segmenter


@dataclass(frozen=True)
class Detections:
    """One row for each box, best first."""

    corners: NDArray[np.float64]
    """x1, y1, x2 and y2, in the picture's pixels."""
    scores: NDArray[np.float64]
    labels: list[str]

    def __len__(self) -> int:
        return len(self.labels)


class RoadModel:
    def __init__(self, settings: ModelSettings) -> None:
        self._segmenter = Segmenter(settings)
        self.threshold: float = self._segmenter.manifest.thresholds.score
        """A pixel with a higher probability counts as road."""

    def __call__(self, picture: NDArray[np.uint8]) -> NDArray[np.float32]:
        """The probability of road for each pixel of a BGR picture."""
        checked = _checked(picture)
        mask = self._segmenter.segment(checked).pixels.astype(np.float32) / np.float32(255)
        return np.asarray(cv2.resize(mask, checked.size), np.float32)


class DetectorModel:
    def __init__(self, settings: DetectorSettings) -> None:
        self._detector = Detector(settings)
        self.classes: list[str] = list(self._detector.manifest.classes)
        self.threshold: float = self._detector.thresholds.score

    def __call__(self, picture: NDArray[np.uint8]) -> Detections:
        """The boxes in a BGR picture."""
        boxes = self._detector.detect(_checked(picture))
        labels = [self.classes[class_id] for class_id in boxes.class_ids]
        return Detections(boxes.corners.astype(np.float64), boxes.scores.astype(np.float64), labels)


def load_model(
    name_or_folder: str | os.PathLike[str],
    *,
    backend: BackendName | None = None,
    threads: int = 1,
    min_score: float | None = None,
) -> RoadModel | DetectorModel:
    """A shipped model by its name, or a bundle by its folder. By default it runs in the backend that a machine uses."""
    model = os.fspath(name_or_folder)
    given = {"model": model, "backend": backend, "threads": threads, "min_score": min_score}
    given = {name: value for name, value in given.items() if value is not None}
    if load_bundle(model).manifest.task == "detector":
        return DetectorModel(validate(DetectorSettings, given, "load_model"))
    if min_score is not None:
        raise InputError(f"min_score is for detectors, and {model} is a road model")
    return RoadModel(validate(ModelSettings, given, "load_model"))


def _checked(pixels: Any) -> Picture:
    if not isinstance(pixels, np.ndarray):
        raise InputError(f"a picture must be a NumPy array, as cv2.imread gives, not {type(pixels).__name__}")
    if pixels.dtype != np.uint8 or pixels.shape[2:] != (3,) or not pixels.size:
        raise InputError(
            f"a picture must be uint8 BGR of shape (height, width, 3), not {pixels.dtype} of {pixels.shape}"
        )
    if pixels.size > 3 * MAX_PIXELS:
        raise InputError(f"the picture is over the limit of {MAX_PIXELS // 10**6} megapixels; scale it down")
    return Picture(0, np.ascontiguousarray(pixels))
