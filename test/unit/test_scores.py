from pathlib import Path

import numpy as np
import pytest

from fieldbot_core.values import Boxes
from fieldbot_learn.box_scores import coco_ap, counts_at, paper_rule
from fieldbot_learn.datasets import IGNORED, BoxSample
from fieldbot_learn.road_scores import confusion, mean_iou
from fieldbot_perception.bundle import Thresholds
from fieldbot_perception.suppression import suppress


def boxes(*rows):
    table = np.array(rows, float)
    return Boxes(0, table[:, :4], table[:, 4], np.zeros(len(rows), int))


def test_mean_iou_leaves_out_unknown_pixels():
    truth, predicted = np.array([255, 255, 0, 0, 0, 128]), np.array([1, 0, 0, 0, 0, 1], bool)
    assert mean_iou(confusion(predicted, truth)) == pytest.approx((1 / 2 + 3 / 4) / 2)


def test_dual_threshold_suppression_keeps_lowers_or_drops():
    found = boxes((0, 0, 100, 100, 0.9), (0, 0, 100, 95, 0.8), (0, 0, 100, 50, 0.7), (90, 0, 190, 100, 0.6))
    assert suppress(found, Thresholds(score=0.1, keep_iou=0.3, drop_iou=0.9)).scores == pytest.approx([0.9, 0.6, 0.35])
    assert suppress(found, Thresholds(score=0.1, keep_iou=0.3, drop_iou=0.3)).scores == pytest.approx([0.9, 0.6])


def test_classes_do_not_suppress_each_other():
    found = Boxes(0, np.array([[0.0, 0, 9, 9]] * 2), np.array([0.9, 0.8]), np.array([0, 1]))
    assert len(suppress(found, Thresholds())) == 2


SAMPLE = BoxSample(
    Path(), np.array([[0.0, 0, 100, 100], [200, 0, 300, 100], [0, 200, 100, 300]]), np.array([0, 0, IGNORED])
)
RESULTS = [
    (SAMPLE, boxes((0, 200, 90, 300, 0.95), (0, 0, 100, 70, 0.9), (400, 400, 450, 450, 0.8), (200, 0, 300, 100, 0.7)))
]


def test_other_litter_is_neither_a_hit_nor_a_false_alarm():
    assert counts_at(RESULTS, [0.5]) == [{"precision": 2 / 3, "recall": 1, "f1": 0.8, "false_alarms": 1}]


def test_the_papers_rule_wants_three_quarters_of_the_film_covered():
    assert counts_at(RESULTS, [0.5], paper_rule)[0]["recall"] == 0.5


def test_ap50_is_the_area_under_the_curve():
    pytest.importorskip("faster_coco_eval")
    assert coco_ap(RESULTS, 1)["ap50"] == pytest.approx((1 + 2 / 3) / 2, abs=0.005)
