"""Scores a film detector on clean ground: as it is, and with generated scraps laid on it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from fieldbot_core.model_settings import DetectorSettings
from fieldbot_core.values import Picture, Pixels
from fieldbot_learn.box_scores import LOWEST_SCORE, coco_ap, counts_at
from fieldbot_learn.datasets import BoxSample
from fieldbot_learn.generated.film_pictures import lay_film
from fieldbot_perception.detector import Detector

_LITTERED_PICTURES, _SCRAPS_A_PICTURE = 60, 5
_SEED = 5
"""With a picture's number. Training pictures are seeded by one number alone, so they get other scraps."""


def score_ground(model: str, ground: Sequence[Pixels]) -> dict[str, float]:
    """Each picture is shown four ways up, since a few would say little."""
    detector = Detector(DetectorSettings(model=model, min_score=LOWEST_SCORE))
    threshold = detector.manifest.thresholds.score
    clean = [np.ascontiguousarray(np.rot90(pixels, turns)) for turns in range(4) for pixels in ground]
    alarms = sum(int((detector.detect(Picture(0, pixels)).scores >= threshold).sum()) for pixels in clean)
    results = []
    for index in range(_LITTERED_PICTURES):
        rng, pixels = np.random.default_rng([index, _SEED]), clean[index % len(clean)].copy()
        corners = lay_film(rng, pixels, (), _SCRAPS_A_PICTURE, rng.uniform(0, 0.5))
        results.append((BoxSample(Path(), corners, np.zeros(len(corners), int)), detector.detect(Picture(0, pixels))))
    return {
        "false_alarms_a_picture": alarms / len(clean),
        "scraps_found": counts_at(results, [threshold])[0]["recall"],
        "ap50": coco_ap(results, 1)["ap50"],
    }
