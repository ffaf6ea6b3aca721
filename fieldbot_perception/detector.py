"""Picture to boxes."""

from dataclasses import replace

import cv2
import numpy as np

from fieldbot_core.errors import InputError
from fieldbot_core.jobs import FIXED_CLASSES
from fieldbot_core.model_settings import DetectorSettings
from fieldbot_core.pictures import resize
from fieldbot_core.settings import Settings
from fieldbot_core.values import Boxes, Floats, Picture, Pixels
from fieldbot_perception.backends.choice import Opener, open_backend
from fieldbot_perception.bundle import Thresholds, load_bundle
from fieldbot_perception.suppression import MAX_CANDIDATES, areas, suppress

_PADDING_GREY = (114, 114, 114)
Size = tuple[int, int]


def fitted_size(size: Size, limit: Size) -> Size:
    """The picture scaled to fit the limit, to the nearest multiples of 32: no time goes on padding."""
    scale = min(limit[0] / size[0], limit[1] / size[1])
    width, height = (max(64, 32 * round(side * scale / 32)) for side in size)
    return width, height


def network_input(picture: Picture, limit: Size, keeps_aspect: bool) -> Pixels:
    size, pixels = fitted_size(picture.size, limit) if keeps_aspect else limit, picture.pixels
    if all(side % 2 == 0 and 2 * wanted <= side < 4 * wanted for side, wanted in zip(picture.size, size, strict=True)):
        pixels = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)  # As smooth, in half the time.
    return resize(pixels, size)


def best_candidates(corners: Floats, scores: Floats, size: Size, picture: Picture, min_score: float = 0) -> Boxes:
    """From a network's corners (K, 4) and scores (K, classes) at an input `size`, the best boxes in the picture."""
    rows, class_ids = np.divmod(np.flatnonzero(scores >= min_score), scores.shape[1])
    if not len(rows):
        return Boxes(picture.stamp_s, np.empty((0, 4)), np.empty(0, scores.dtype), class_ids)
    best = np.argsort(-scores[rows, class_ids], kind="stable")[:MAX_CANDIDATES]
    rows, class_ids = rows[best], class_ids[best]
    corners = np.clip(corners[rows] / (size * 2), 0, 1) * (picture.size * 2)
    return Boxes(picture.stamp_s, corners, scores[rows, class_ids], class_ids).where(areas(corners) > 0)


class Detector:
    def __init__(self, settings: DetectorSettings, opener: Opener = open_backend, steady: bool = False) -> None:
        """`steady`: all pictures will have one size, as from a camera."""
        bundle = load_bundle(settings.model, "detector")
        self.manifest, size = bundle.manifest, settings.input_px
        if size and not self.manifest.keeps_aspect:
            raise InputError(f"{settings.model} has a fixed input size; unset input_px")
        self.limit = (size, size) if size else self.manifest.input_size
        self.is_scalable = self.manifest.keeps_aspect and not (size or self.manifest.padded)
        self.backend, self.steady = opener(bundle, settings.backend, settings.threads), steady
        self.thresholds = self.manifest.thresholds
        if settings.min_score is not None:
            self.thresholds = at_score(self.thresholds, settings.min_score)

    def candidates(self, picture: Picture, min_score: float = 0, limit: Size | None = None) -> Boxes:
        """Before suppression."""
        shown = self._padded(picture)
        pixels = self.input_for(shown, limit)
        corners, scores = self.backend(pixels, self.steady)[:2]
        if not np.isfinite(scores).all():
            raise InputError(f"the {self.manifest.network} model gives scores that are not numbers")
        boxes = best_candidates(corners, scores, (pixels.shape[1], pixels.shape[0]), shown, min_score)
        if shown is picture:
            return boxes
        boxes = replace(boxes, corners=np.minimum(boxes.corners, picture.size * 2))
        return boxes.where(areas(boxes.corners) > 0)

    def detect(self, picture: Picture, limit: Size | None = None, min_score: float | None = None) -> Boxes:
        thresholds = self.thresholds if min_score is None else at_score(self.thresholds, min_score)
        return suppress(self.candidates(picture, thresholds.score, limit), thresholds)

    def feature_maps(self, picture: Picture) -> dict[str, Floats]:
        """The bundle's further outputs, if it has any."""
        return dict(zip(self.backend.outputs[2:], self.backend(self.input_for(picture))[2:], strict=True))

    def input_for(self, picture: Picture, limit: Size | None = None) -> Pixels:
        return network_input(picture, limit or self.limit, self.manifest.keeps_aspect)

    def _padded(self, picture: Picture) -> Picture:
        if not self.manifest.padded:
            return picture
        right, below = np.round(np.multiply(self.limit, max(np.divide(picture.size, self.limit))) - picture.size)
        pixels = cv2.copyMakeBorder(
            picture.pixels, 0, int(below), 0, int(right), cv2.BORDER_CONSTANT, value=_PADDING_GREY
        )
        return Picture(picture.stamp_s, pixels)


def detector_for(kind: str, settings: Settings, opener: Opener = open_backend) -> Detector:
    """For a camera. What follows knows the classes by their numbers, so another model must have the same."""
    detector = Detector(getattr(settings, kind), opener, steady=True)
    classes, wanted = detector.manifest.classes, FIXED_CLASSES.get(kind)
    if wanted and classes != wanted[: len(classes)]:
        raise InputError(
            f"{kind}.model must have the classes {', '.join(wanted)}, or the first of them, but has "
            f"{', '.join(classes[:5])}; `fieldbot models add --like {kind}` merges them"
        )
    return detector


def at_score(thresholds: Thresholds, score: float) -> Thresholds:
    return thresholds.model_copy(update={"score": score})
