"""Scores of a detector on labelled pictures."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fieldbot_core.values import Boxes, Floats
from fieldbot_learn.datasets import IGNORED, BoxSample
from fieldbot_perception.suppression import areas, intersections, ious

LOWEST_SCORE = 0.02
"""Boxes down to this score count towards AP."""
HIT, FALSE_ALARM, NEITHER = 1, 0, -1
_EVERYWHERE = np.array([0, 0, 1e5, 1e5])
Rule = Callable[[Floats, Floats], Floats]
Results = Sequence[tuple[BoxSample, Boxes]]


def coco_ap(results: Results, classes: int) -> dict[str, float]:
    """Ignored objects take the part of COCO's crowds: a box that lies mostly inside one counts for nothing."""
    from faster_coco_eval import COCO, COCOeval_faster  # It is slow to load.

    truths: list[dict[str, Any]] = []
    found = []
    for image, (sample, boxes) in enumerate(results):
        for corners, class_id in zip(sample.corners, sample.class_ids, strict=True):
            for category in range(classes) if class_id == IGNORED else [class_id]:
                truths.append(
                    _entry(image, category, corners) | {"id": len(truths) + 1, "iscrowd": int(class_id == IGNORED)}
                )
        for corners, class_id, score in zip(boxes.corners, boxes.class_ids, boxes.scores, strict=True):
            found.append(_entry(image, class_id, corners) | {"score": float(score)})
        for category in sample.unlabelled:
            truths.append(_entry(image, category, _EVERYWHERE) | {"id": len(truths) + 1, "iscrowd": 1})
    if not found or all(truth["iscrowd"] for truth in truths):
        return {"ap": 0.0, "ap50": 0.0, "ap75": 0.0, "ar": 0.0}
    images, categories = ([{"id": index} for index in range(count)] for count in (len(results), classes))
    coco = COCO({"images": images, "categories": categories, "annotations": truths})
    evaluation = COCOeval_faster(coco, coco.loadRes(found), "bbox", print_function=lambda *_: None)
    evaluation.run()
    return dict(zip(("ap", "ap50", "ap75", "ar"), map(float, evaluation.stats[[0, 1, 2, 8]]), strict=True))


def iou_rule(found: Floats, true: Floats) -> Floats:
    """For each pair its IoU where that is at least 0.5, and otherwise zero."""
    overlap = ious(found, true)
    return np.asarray(overlap * (overlap >= 0.5))


def paper_rule(found: Floats, true: Floats) -> Floats:
    """The same where the box covers over 75 % of the true box."""
    return np.asarray(ious(found, true) * (intersections(found, true) > 0.75 * areas(true)))


def judge(sample: BoxSample, boxes: Boxes, rule: Rule = iou_rule) -> tuple[Floats, Floats]:
    """Each box's verdict, and the objects that no box found. An object is found once, by the best box."""
    overlap = rule(boxes.corners, sample.corners) * (boxes.class_ids[:, None] == sample.class_ids)
    inside = intersections(boxes.corners, sample.corners[sample.class_ids == IGNORED]) / areas(boxes.corners)[:, None]
    verdicts = np.where((inside >= 0.5).any(axis=1) | np.isin(boxes.class_ids, sample.unlabelled), NEITHER, FALSE_ALARM)
    unfound = sample.class_ids != IGNORED
    for index in np.argsort(-boxes.scores, kind="stable"):
        open_overlap = overlap[index] * unfound
        if open_overlap.any():
            verdicts[index], unfound[np.argmax(open_overlap)] = HIT, False
    return verdicts, np.flatnonzero(unfound)


def counts_at(results: Results, thresholds: Sequence[float], rule: Rule = iou_rule) -> list[dict[str, float]]:
    """Precision, recall, F1 and false alarms for each score threshold."""
    verdicts = np.concatenate([judge(*result, rule)[0] for result in results])
    scores = np.concatenate([boxes.scores for _, boxes in results])
    objects = sum(int((sample.class_ids != IGNORED).sum()) for sample, _ in results)
    rows = []
    for threshold in thresholds:
        hits, false_alarms = (int((verdicts[scores >= threshold] == kind).sum()) for kind in (HIT, FALSE_ALARM))
        rows.append(
            {
                "precision": hits / max(hits + false_alarms, 1),
                "recall": hits / max(objects, 1),
                "f1": 2 * hits / max(hits + false_alarms + objects, 1),
                "false_alarms": false_alarms,
            }
        )
    return rows


def of_class(results: Results, class_id: int) -> Results:
    """As if that class were the only one."""
    chosen = []
    for sample, boxes in results:
        kept = np.isin(sample.class_ids, (class_id, IGNORED))
        alone = replace(sample, corners=sample.corners[kept], class_ids=sample.class_ids[kept])
        chosen.append((alone, boxes.where(boxes.class_ids == class_id)))
    return chosen


def tall_recall(results: Results, class_id: int, min_score: float) -> float | None:
    """The share found of the class's objects that are taller than a quarter of their picture, if there are any."""
    found = []
    for sample, boxes in results:
        missed = judge(sample, boxes.where(boxes.scores >= min_score))[1]
        tall = sample.corners[:, 3] - sample.corners[:, 1] > sample.height_px / 4
        found += [index not in missed for index in np.flatnonzero(tall & (sample.class_ids == class_id))]
    return float(np.mean(found)) if found else None


def named_right(results: Results, min_score: float) -> float:
    """The share of objects whose best box, of those with an IoU of 0.5, has their class. No box is a wrong name."""
    right = []
    for sample, boxes in results:
        votes = (iou_rule(boxes.corners, sample.corners) > 0) * (boxes.scores * (boxes.scores >= min_score))[:, None]
        right += [
            column.any() and boxes.class_ids[column.argmax()] == class_id
            for column, class_id in zip(votes.T, sample.class_ids, strict=True)
            if class_id != IGNORED
        ]
    return float(np.mean(right)) if right else 0.0


def _entry(image: int, category: int, corners: Floats) -> dict[str, Any]:
    box = [*corners[:2].tolist(), *(corners[2:] - corners[:2]).tolist()]
    return {"image_id": image, "category_id": int(category), "bbox": box, "area": box[2] * box[3]}
