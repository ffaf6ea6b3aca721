"""Picture to boxes."""

import numpy as np

from fieldbot_core.errors import InputError
from fieldbot_core.pictures import resize
from fieldbot_core.values import Boxes, Floats, Picture
from fieldbot_perception.backends.onnx_runtime import OnnxRuntime
from fieldbot_perception.bundle import Normalisation, Thresholds, load_bundle
from fieldbot_perception.suppression import MAX_CANDIDATES, areas, suppress


def _fitted_size(size: tuple[int, int], limit: tuple[int, int]) -> tuple[int, int]:
    """The picture scaled to fit the limit, to the nearest multiples of 32: no time goes on padding."""
    scale = min(limit[0] / size[0], limit[1] / size[1])
    width, height = (max(64, 32 * round(side * scale / 32)) for side in size)
    return width, height


def network_input(picture: Picture, limit: tuple[int, int], keeps_aspect: bool, normalisation: Normalisation) -> Floats:
    return normalisation.apply(resize(picture.pixels, _fitted_size(picture.size, limit) if keeps_aspect else limit))


def best_candidates(corners: Floats, scores: Floats, planes: Floats, picture: Picture) -> Boxes:
    """From a network's corners (K, 4) and scores (K, classes) for `planes`, the best boxes in the picture's pixels."""
    rows, class_ids = np.unravel_index(np.argsort(-scores, axis=None, kind="stable")[:MAX_CANDIDATES], scores.shape)
    corners = np.clip(corners[rows] / (planes.shape[:0:-1] * 2), 0, 1) * (picture.size * 2)
    real = areas(corners) > 0
    return Boxes(picture.stamp_s, corners[real], scores[rows, class_ids][real], class_ids[real])


class Detector:
    def __init__(
        self, model: str, threads: int = 1, min_score: float | None = None, input_px: int | None = None
    ) -> None:
        bundle = load_bundle(model, "detector")
        self.manifest = bundle.manifest
        if input_px and not self.manifest.keeps_aspect:
            raise InputError(f"{model} has a fixed input size; unset input_px")
        self._limit = (input_px, input_px) if input_px else self.manifest.input_size
        self.backend = OnnxRuntime(bundle, threads)
        self.thresholds = (
            self.manifest.thresholds if min_score is None else at_score(self.manifest.thresholds, min_score)
        )

    def candidates(self, picture: Picture) -> Boxes:
        """Before suppression."""
        planes = self._input(picture)
        corners, scores = self.backend(planes)[:2]
        return best_candidates(corners, scores, planes, picture)

    def detect(self, picture: Picture) -> Boxes:
        return suppress(self.candidates(picture), self.thresholds)

    def feature_maps(self, picture: Picture) -> dict[str, Floats]:
        """The bundle's further outputs, if it has any."""
        return dict(zip(self.backend.outputs[2:], self.backend(self._input(picture))[2:], strict=True))

    def _input(self, picture: Picture) -> Floats:
        return network_input(picture, self._limit, self.manifest.keeps_aspect, self.manifest.normalisation)


def at_score(thresholds: Thresholds, score: float) -> Thresholds:
    return thresholds.model_copy(update={"score": score})
