"""Tries a film detector on clean ground: as it is, and with generated scraps laid on it."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from fieldbot_core.model_settings import DetectorSettings
from fieldbot_core.values import Floats, Picture, Pixels
from fieldbot_learn.box_scores import LOWEST_SCORE, coco_ap, counts_at
from fieldbot_learn.datasets import BoxSample
from fieldbot_learn.generated.film_pictures import lay_film
from fieldbot_learn.generated.ground_pictures import at_usual_size
from fieldbot_perception.detector import Detector

_LITTERED_PICTURES, _SCRAPS_A_PICTURE = 60, 5
_SEED = 5
"""With a picture's number. Training pictures are seeded by one number alone, so they get other scraps."""
_PICTURES_AN_ALARM, _TAIL_BOXES = 40, 12
_MOST_RAISE_PERCENT = 10


class GroundTrial:
    def __init__(self, model: str, ground: Sequence[Pixels]) -> None:
        """Each picture is shown four ways up, since a few would say little."""
        detector = Detector(DetectorSettings(model=model, min_score=LOWEST_SCORE))
        clean = [np.ascontiguousarray(np.rot90(pixels, turns)) for turns in range(4) for pixels in ground]
        self._threshold, self._pictures = detector.manifest.thresholds.score, len(clean)
        self._false_scores = np.concatenate([detector.detect(Picture(0, pixels)).scores for pixels in clean])
        self._results = []
        for index in range(_LITTERED_PICTURES):
            rng, pixels = np.random.default_rng([index, _SEED]), at_usual_size(clean[index % len(clean)])
            corners = lay_film(rng, pixels, (), _SCRAPS_A_PICTURE, rng.uniform(0, 0.5))
            sample = BoxSample(Path(), corners, np.zeros(len(corners), int))
            self._results.append((sample, detector.detect(Picture(0, pixels))))

    def scores(self, threshold: float | None = None) -> dict[str, float]:
        threshold = threshold or self._threshold
        return {
            "false_alarms_a_picture": int((self._false_scores >= threshold).sum()) / self._pictures,
            "scraps_found": self._found(threshold),
            "ap50": coco_ap(self._results, 1)["ap50"],
        }

    def raised_threshold(self, least_found: float) -> float | None:
        """Towards a quiet one, while that share of the scraps is still found. Never lower: lint would pass."""
        quiet = quiet_score(self._false_scores, self._pictures)
        steps = (round(self._threshold + step / 100, 2) for step in range(1, _MOST_RAISE_PERCENT + 1))
        return max((each for each in steps if each - 0.01 < quiet and self._found(each) >= least_found), default=None)

    def _found(self, threshold: float) -> float:
        return counts_at(self._results, [threshold])[0]["recall"]


def quiet_score(false_scores: Floats, pictures: int) -> float:
    """The score that one false box in 40 pictures will reach.

    A few pictures cannot show so rare a box, but the highest scores thin out exponentially, and that is carried on.
    """
    allowed = pictures / _PICTURES_AN_ALARM
    tail = np.sort(false_scores)[-_TAIL_BOXES - round(2 * allowed) :]
    if len(tail) < max(2, allowed):
        return 0.0
    return float(tail[0] + (tail[1:] - tail[0]).mean() * math.log(len(tail) / allowed))
