"""Scores a bundle on a data set."""

import itertools
from pathlib import Path
from typing import Any

from fieldbot_core.errors import InputError
from fieldbot_core.values import Picture
from fieldbot_perception.box_scores import LOWEST_SCORE, Results, coco_ap, counts_at, paper_rule
from fieldbot_perception.bundle import Thresholds, load_bundle
from fieldbot_perception.datasets import read_box_set, read_mask_set
from fieldbot_perception.detector import Detector, at_score
from fieldbot_perception.road_scores import score_road
from fieldbot_perception.segmenter import Segmenter
from fieldbot_perception.suppression import suppress
from fieldbot_tools.reports import detector_pictures

EVALUATION_FILES = ("scores.json", "box_sizes.png", "mistakes", "feature_maps")
_GRID_IOUS = (0.1, 0.3, 0.5, 0.7, 0.9)


def evaluate_model(
    model: str,
    data: Path,
    out: Path | None = None,
    *,
    negative: bool = False,
    min_score: float | None = None,
    grid: bool = False,
    feature_maps: bool = False,
) -> dict[str, Any]:
    if load_bundle(model).manifest.task == "road":
        if grid or feature_maps or min_score is not None:
            raise InputError("--grid, --feature-maps and --min-score are for detectors")
        masks = read_mask_set(data, negative=negative)
        return {"pictures": len(masks)} | score_road(Segmenter(model), masks)

    detector = Detector(model, min_score=min_score)
    classes, thresholds = detector.manifest.classes, detector.thresholds
    samples = read_box_set(data, classes, negative=negative)
    if out and feature_maps:
        detector_pictures.write_feature_maps(detector, Picture(0, samples[0].read()), out / "feature_maps")
    raw = [(sample, detector.candidates(Picture(0, sample.read()))) for sample in samples]
    scores: dict[str, Any] = {"pictures": len(samples), "min_score": thresholds.score}
    scores |= _box_scores(raw, thresholds, len(classes))
    if grid:  # Equal thresholds are ordinary suppression.
        pairs = itertools.combinations_with_replacement(_GRID_IOUS, 2)
        tried = {
            f"keep {keep} drop {drop}": Thresholds(score=thresholds.score, keep_iou=keep, drop_iou=drop)
            for keep, drop in pairs
        }
        scores["grid"] = {
            name: {
                key: value for key, value in _box_scores(raw, pair, len(classes)).items() if key in ("ap50", "f1_75")
            }
            for name, pair in tried.items()
        }
    if out:
        detector_pictures.write_box_sizes(samples, out / "box_sizes.png")
        detector_pictures.write_mistakes(_suppressed(raw, thresholds), classes, out / "mistakes")
    return scores


def _suppressed(raw: Results, thresholds: Thresholds) -> Results:
    return [(sample, suppress(boxes, thresholds)) for sample, boxes in raw]


def _box_scores(raw: Results, thresholds: Thresholds, classes: int) -> dict[str, float]:
    results = _suppressed(raw, at_score(thresholds, min(LOWEST_SCORE, thresholds.score)))
    (by_iou,), (by_cover,) = counts_at(results, [thresholds.score]), counts_at(results, [thresholds.score], paper_rule)
    return coco_ap(results, classes) | by_iou | {f"{name}_75": by_cover[name] for name in ("precision", "recall", "f1")}
