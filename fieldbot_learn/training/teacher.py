"""A large model labels the classes that a data set leaves open. Its boxes are model-labelled."""

import json
from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from rich.progress import track

from fieldbot_core.files import replacing
from fieldbot_core.values import Boxes, Floats, Picture
from fieldbot_learn.datasets import IGNORED, BoxSample
from fieldbot_learn.networks.detr import Detr
from fieldbot_learn.training.hardware import best_device, half_precision
from fieldbot_learn.training.parallel import in_threads
from fieldbot_learn.training.recipe import Recipe
from fieldbot_perception.bundle import Normalisation, Thresholds
from fieldbot_perception.detector import best_candidates, network_input
from fieldbot_perception.suppression import ious, suppress

_SURE, _POSSIBLE = 0.88, 0.45
"""A box that scores between the two is neither taught nor taken as background."""
_INPUT_SIZE = (640, 640)
_AT_ONCE, _BATCH = 256, 32
"""Pictures that are read at a time, and the most of one shape that go through the network together."""


class Teacher:
    def __init__(self, recipe: Recipe, run: Path) -> None:
        self._recipe, self._file = recipe, run / "model-labelled.json"
        self._found: dict[str, list[list[float]]] = json.loads(self._file.read_text()) if self._file.exists() else {}

    def completed(self, samples: list[BoxSample]) -> list[BoxSample]:
        if new := [sample for sample in samples if sample.unlabelled and str(sample.picture) not in self._found]:
            classes = self._recipe.classes
            self._network.require([classes[index] for sample in new for index in sample.unlabelled])
            new.sort(key=lambda sample: sample.height_px)
            for start in track(range(0, len(new), _AT_ONCE), "Teaching", transient=True):
                self._teach(new[start : start + _AT_ONCE])
            with replacing(self._file) as draft:
                draft.write_text(json.dumps(self._found))
        return [self._merged(sample) if sample.unlabelled else sample for sample in samples]

    @cached_property
    def _network(self) -> Detr:
        return Detr(self._recipe.teacher or "", self._recipe.classes, self._recipe.class_map).to(best_device())

    def _teach(self, samples: list[BoxSample]) -> None:
        """Keeps rows of corners, score and class for each."""
        by_shape = defaultdict(list)
        for sample, (picture, planes) in zip(samples, in_threads(_read, samples), strict=True):
            by_shape[planes.shape].append((sample, picture, planes))
        size = _BATCH if best_device().type == "cuda" else 1
        for batch in (alike[at : at + size] for alike in by_shape.values() for at in range(0, len(alike), size)):
            for (sample, *_), boxes in zip(batch, self._detect([each[1:] for each in batch]), strict=True):
                rows = np.column_stack([boxes.corners, boxes.scores, boxes.class_ids])
                self._found[str(sample.picture)] = rows.round(3).tolist()

    def _detect(self, batch: list[tuple[Picture, Floats]]) -> list[Boxes]:
        inputs = torch.stack([torch.from_numpy(planes).to(best_device()) for _, planes in batch])
        with torch.no_grad(), half_precision(inputs.device, self._recipe.half_precision):
            outputs = self._network(inputs.contiguous(memory_format=torch.channels_last))
        all_corners, all_scores = (output.float().cpu().numpy() for output in outputs)
        return [
            suppress(best_candidates(corners, scores, planes, picture, _POSSIBLE), Thresholds(score=_POSSIBLE))
            for corners, scores, (picture, planes) in zip(all_corners, all_scores, batch, strict=True)
        ]

    def _merged(self, sample: BoxSample) -> BoxSample:
        rows = np.reshape(self._found[str(sample.picture)], (-1, 6))
        known = ((ious(rows[:, :4], sample.corners) > 0.2) & (rows[:, 5:] == sample.class_ids)).any(axis=1)
        rows = rows[np.isin(rows[:, 5], sample.unlabelled) & ~known]
        taught = np.where(rows[:, 4] >= _SURE, rows[:, 5], IGNORED).astype(int)
        # An ignored box only says that something is there, until the teacher is sure of what and where.
        settled = (ious(sample.corners, rows[taught != IGNORED, :4]) > 0.45).any(axis=1)
        kept = np.flatnonzero((sample.class_ids != IGNORED) | ~settled)
        return replace(
            sample,
            corners=np.vstack([sample.corners[kept], rows[:, :4]]),
            class_ids=np.append(sample.class_ids[kept], taught),
            outlines=tuple(sample.outlines[index] for index in kept) + (None,) * len(rows),
            unlabelled=(),
        )


def _read(sample: BoxSample) -> tuple[Picture, Floats]:
    picture = Picture(0, sample.read())
    return picture, network_input(picture, _INPUT_SIZE, True, Normalisation())
