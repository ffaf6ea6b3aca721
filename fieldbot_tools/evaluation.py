"""Scores a bundle on a data set."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from fieldbot_core.errors import InputError
from fieldbot_core.model_settings import BackendName, DetectorSettings, ModelSettings
from fieldbot_core.pictures import resize
from fieldbot_core.values import Boxes, Floats, Picture
from fieldbot_learn.box_scores import (
    LOWEST_SCORE,
    Results,
    coco_ap,
    counts_at,
    named_right,
    of_class,
    paper_rule,
    tall_recall,
)
from fieldbot_learn.datasets import BoxSample, ClassMap, MaskSample, merged, read_box_set, read_mask_set
from fieldbot_learn.differences import difference
from fieldbot_learn.road_scores import count_pixels, road_scores, score_road
from fieldbot_perception.bundle import Thresholds, load_bundle
from fieldbot_perception.detector import Detector, at_score
from fieldbot_perception.segmenter import Segmenter
from fieldbot_perception.suppression import suppress
from fieldbot_tools.reports import detector_pictures
from fieldbot_tools.threads import mapped

EVALUATION_FILES = {"road": ("scores.json",), "detector": ("scores.json", "box_sizes.png", "mistakes")}
"""By task."""
_GRID_IOUS = (0.1, 0.3, 0.5, 0.7, 0.9)


def evaluate_model(
    model: str,
    data: Sequence[Path],
    out: Path | None = None,
    *,
    split: str | None = "val",
    class_map: ClassMap | None = None,
    negative: bool = False,
    min_score: float | None = None,
    long_side: int | None = None,
    backend: BackendName = "auto",
    grid: bool = False,
    feature_maps: bool = False,
    against: str | None = None,
) -> dict[str, Any]:
    """The sets are pooled. With `long_side`, a detector's pictures are first brought to that resolution."""
    manifest = load_bundle(model).manifest
    if against:
        _check_alike(model, against)
    reading: dict[str, Any] = {
        "negative": negative,
        "split": split,
        "class_map": merged(manifest.class_map, class_map or {}),
    }
    if manifest.task == "road":
        if grid or feature_maps or long_side or min_score is not None:
            raise InputError("--grid, --feature-maps, --long-side and --min-score are for detectors")
        masks = [sample for folder in data for sample in read_mask_set(folder, **reading)]
        return _road_scores(model, against, backend, masks)

    detector = Detector(DetectorSettings(model=model, min_score=min_score, backend=backend))
    classes, thresholds = manifest.classes, detector.thresholds
    samples = [sample for folder in data for sample in read_box_set(folder, classes, **reading)]
    if out and feature_maps:
        detector_pictures.write_feature_maps(detector, Picture(0, samples[0].read()), out / "feature_maps")
    raw = _raw_results(detector, samples, long_side)
    scores: dict[str, Any] = {"pictures": len(samples), "min_score": thresholds.score}
    scores |= _box_scores(raw, thresholds, len(classes)) | _class_scores(raw, thresholds, classes)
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
    if against:
        other = Detector(DetectorSettings(model=against, min_score=min_score, backend=backend))
        sides = (raw, thresholds), (_raw_results(other, samples, long_side), other.thresholds)
        scores["against"] = _box_differences(sides, len(classes))
    if out:
        detector_pictures.write_box_sizes(samples, out / "box_sizes.png")
        detector_pictures.write_mistakes(_suppressed(raw, thresholds), classes, out / "mistakes")
    return scores


def main_score(model: str, samples: Sequence[Any]) -> float:
    """Mean IoU for a road model, AP50 for a detector."""
    if load_bundle(model).manifest.task == "road":
        return score_road(Segmenter(ModelSettings(model=model)), samples)["mean_iou"]
    detector = Detector(DetectorSettings(model=model, min_score=LOWEST_SCORE))
    results = [(sample, detector.detect(Picture(0, sample.read()))) for sample in samples]
    return coco_ap(results, len(detector.manifest.classes))["ap50"]


def _check_alike(model: str, other: str) -> None:
    own, its = (load_bundle(each).manifest for each in (model, other))
    if (own.task, own.classes) != (its.task, its.classes):
        raise InputError(f"{model} finds {', '.join(own.classes)}, but {other} finds {', '.join(its.classes)}")


def _road_scores(model: str, against: str | None, backend: BackendName, masks: Sequence[MaskSample]) -> dict[str, Any]:
    models = [model, against] if against else [model]
    own, *other = (_pixel_counts(Segmenter(ModelSettings(model=each, backend=backend)), masks) for each in models)
    scores: dict[str, Any] = {"pictures": len(masks)} | road_scores(own)
    if other:
        scores["against"] = {"mean_iou": difference(own, other[0], lambda counts: road_scores(counts)["mean_iou"])}
    return scores


def _pixel_counts(segmenter: Segmenter, masks: Sequence[MaskSample]) -> list[Floats]:
    with mapped(partial(count_pixels, segmenter), enumerate(masks)) as counts:
        return list(counts)


def _box_differences(sides: Sequence[tuple[Results, Thresholds]], classes: int) -> dict[str, dict[str, float]]:
    """Recall and precision are at each model's own threshold."""
    own, other = (_suppressed(raw, _down_to_lowest(thresholds)) for raw, thresholds in sides)
    rows = {"ap50": difference(own, other, lambda results: coco_ap(results, classes)["ap50"])}
    own, other = (_suppressed(*side) for side in sides)
    for name in ("recall", "precision"):
        rows[name] = difference(own, other, partial(_count, name))
    return rows


def _count(name: str, results: Results) -> float:
    return counts_at(results, [0])[0][name]


def _raw_results(detector: Detector, samples: Sequence[BoxSample], long_side: int | None) -> Results:
    with mapped(lambda sample: _candidates(detector, Picture(0, sample.read()), long_side), samples) as candidates:
        return list(zip(samples, candidates, strict=True))


def _candidates(detector: Detector, picture: Picture, long_side: int | None) -> Boxes:
    if long_side is None:
        return detector.candidates(picture)
    width, height = (max(1, round(side * long_side / max(picture.size))) for side in picture.size)
    boxes = detector.candidates(Picture(0, resize(picture.pixels, (width, height))))
    return replace(boxes, corners=boxes.corners * (picture.size * 2) / ((width, height) * 2))


def _class_scores(raw: Results, thresholds: Thresholds, classes: Sequence[str]) -> dict[str, Any]:
    """For the classes that the pictures show. The false rate is the share of a class's boxes that are wrong."""
    results, rows = _suppressed(raw, _down_to_lowest(thresholds)), {}
    for class_id, name in enumerate(classes):
        if objects := sum(int((sample.class_ids == class_id).sum()) for sample, _ in results):
            own = of_class(results, class_id)
            (counts,) = counts_at(own, [thresholds.score])
            rows[name] = {
                "objects": objects,
                "ap50": coco_ap(own, len(classes))["ap50"],
                "miss_rate": 1 - counts["recall"],
                "false_rate": 1 - counts["precision"] if counts["false_alarms"] else 0.0,
            }
            if (tall := tall_recall(own, class_id, thresholds.score)) is not None:
                rows[name]["tall_recall"] = tall
    return {"named_right": named_right(results, thresholds.score), "classes": rows}


def _down_to_lowest(thresholds: Thresholds) -> Thresholds:
    return at_score(thresholds, min(LOWEST_SCORE, thresholds.score))


def _suppressed(raw: Results, thresholds: Thresholds) -> Results:
    return [(sample, suppress(boxes, thresholds)) for sample, boxes in raw]


def _box_scores(raw: Results, thresholds: Thresholds, classes: int) -> dict[str, float]:
    results = _suppressed(raw, _down_to_lowest(thresholds))
    (by_iou,), (by_cover,) = counts_at(results, [thresholds.score]), counts_at(results, [thresholds.score], paper_rule)
    return coco_ap(results, classes) | by_iou | {f"{name}_75": by_cover[name] for name in ("precision", "recall", "f1")}
