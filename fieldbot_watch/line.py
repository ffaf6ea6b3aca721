"""One decision for each item that passes on a disassembly line."""

import itertools
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fieldbot_core.values import Boxes, Floats
from fieldbot_core.watch_settings import MANUAL, LineSettings
from fieldbot_watch.tracks import Track, Tracks

_EDGE, _FILLING = 0.015, 0.8
_PART_WEIGHT = 0.2
"""Of a view that shows the item coming in or going out."""


@dataclass
class _Ballot:
    scores: dict[int, float] = field(default_factory=lambda: defaultdict(float))
    weight: float = 0.0
    views: int = 0
    whole_views: int = 0
    decided: bool = False


class Line:
    def __init__(self, settings: LineSettings, classes: Sequence[str]) -> None:
        self._settings, self._classes = settings, classes
        self._tracks = Tracks(settings.gone_s, itertools.count(1))
        self._ballots: dict[Track, _Ballot] = defaultdict(_Ballot)

    def update(self, boxes: Boxes, size: tuple[int, int]) -> list[dict[str, Any]]:
        decisions = self._decide_departed(boxes.stamp_s)
        items = _items(boxes)
        for track, rows in zip(
            self._tracks.follow(boxes.corners[[rows[0] for rows in items]], boxes.stamp_s), items, strict=True
        ):
            ballot, whole = self._ballots[track], _is_whole(track.corners, size)
            weight = 1.0 if whole else _PART_WEIGHT
            for class_id in set(boxes.class_ids[rows].tolist()):
                ballot.scores[class_id] += weight * float(boxes.scores[rows][boxes.class_ids[rows] == class_id].max())
            ballot.weight += weight
            ballot.views += 1
            ballot.whole_views += whole
            if ballot.whole_views >= self._settings.votes and not ballot.decided:
                decisions.append(self._decide(track, ballot))
        return decisions

    def close(self) -> list[dict[str, Any]]:
        """For the items still in view."""
        return self._decide_departed(math.inf)

    def _decide_departed(self, stamp_s: float) -> list[dict[str, Any]]:
        """What showed in one picture only was no item."""
        gone = [(track, self._ballots.pop(track)) for track in self._tracks.drop_lost(stamp_s)]
        return [self._decide(track, ballot) for track, ballot in gone if not ballot.decided and ballot.views > 1]

    def _decide(self, track: Track, ballot: _Ballot) -> dict[str, Any]:
        ballot.decided, limits = True, self._settings
        winner = max(ballot.scores, key=ballot.scores.__getitem__)
        label, score = self._classes[winner], ballot.scores[winner]
        agreement, confidence = score / max(sum(ballot.scores.values()), 1e-9), score / ballot.weight
        doubts = {
            "too few views": ballot.views < limits.min_votes,
            "the votes disagree": agreement < limits.min_agreement,
            "low scores": confidence < limits.min_confidence,
            "no process for this class": label not in limits.processes,
        }
        doubt = next((name for name, holds in doubts.items() if holds), None)
        return {
            "stamp_s": round(track.stamp_s, 3),
            "item": track.id,
            "label": label,
            "process": MANUAL if doubt else limits.processes[label],
            "doubt": doubt,
            "views": ballot.views,
            "agreement": round(agreement, 3),
            "confidence": round(confidence, 3),
            "boxes": [track.corners.round(1).tolist()],
        }


def _items(boxes: Boxes) -> list[list[int]]:
    """Rows by item, best first. Boxes of which one holds the other's middle are opinions on one item."""
    items: list[list[int]] = []
    for row in np.argsort(-boxes.scores, kind="stable").tolist():
        own = boxes.corners[row]
        same = (rows for rows in items if _holds(boxes.corners[rows[0]], own) or _holds(own, boxes.corners[rows[0]]))
        if rows := next(same, None):
            rows.append(row)
        else:
            items.append([row])
    return items


def _holds(outer: Floats, inner: Floats) -> bool:
    middle = inner.reshape(2, 2).mean(axis=0)
    return bool(((outer[:2] < middle) & (middle < outer[2:])).all())


def _is_whole(corners: Floats, size: tuple[int, int]) -> bool:
    """An item that touches an edge is partly outside, unless it nearly fills the picture and will show no better."""
    low, high = corners.reshape(2, 2) / size
    return bool((((low >= _EDGE) & (high <= 1 - _EDGE)) | (high - low >= _FILLING)).all())
