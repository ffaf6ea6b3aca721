"""A large model labels the classes that a data set leaves open. Its boxes are model-labelled."""

import json
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from rich.progress import track

from fieldbot_core.files import replacing
from fieldbot_core.values import Picture
from fieldbot_learn.datasets import IGNORED, BoxSample
from fieldbot_learn.networks.detr import Detr
from fieldbot_learn.training.hardware import half_precision
from fieldbot_learn.training.recipe import Recipe
from fieldbot_perception.bundle import Normalisation, Thresholds
from fieldbot_perception.detector import best_candidates, network_input
from fieldbot_perception.suppression import ious, suppress

_SURE, _POSSIBLE = 0.93, 0.5
"""A box that scores between the two is neither taught nor taken as background."""
_INPUT_SIZE = (640, 640)


class Teacher:
    def __init__(self, recipe: Recipe, run: Path) -> None:
        self._recipe, self._file = recipe, run / "model-labelled.json"
        self._found: dict[str, list[list[float]]] = json.loads(self._file.read_text()) if self._file.exists() else {}

    def completed(self, samples: list[BoxSample]) -> list[BoxSample]:
        if new := [sample for sample in samples if sample.unlabelled and str(sample.picture) not in self._found]:
            self._found |= {str(each.picture): self._detect(each) for each in track(new, "Teaching", transient=True)}
            with replacing(self._file) as draft:
                draft.write_text(json.dumps(self._found))
        return [self._merged(sample) if sample.unlabelled else sample for sample in samples]

    @cached_property
    def _network(self) -> Detr:
        return Detr(self._recipe.teacher or "", self._recipe.classes, self._recipe.class_map)

    def _detect(self, sample: BoxSample) -> list[list[float]]:
        """Rows of corners, score and class."""
        picture = Picture(0, sample.read())
        planes = network_input(picture, _INPUT_SIZE, True, Normalisation())
        with torch.no_grad(), half_precision(torch.device("cpu"), self._recipe.half_precision):
            outputs = self._network(torch.from_numpy(planes)[None].contiguous(memory_format=torch.channels_last))
        corners, scores = (output[0].float().numpy() for output in outputs)
        boxes = suppress(best_candidates(corners, scores, planes, picture), Thresholds(score=_POSSIBLE))
        return list(np.column_stack([boxes.corners, boxes.scores, boxes.class_ids]).tolist())

    def _merged(self, sample: BoxSample) -> BoxSample:
        rows = np.reshape(self._found[str(sample.picture)], (-1, 6))
        known = ((ious(rows[:, :4], sample.corners) > 0.2) & (rows[:, 5:] == sample.class_ids)).any(axis=1)
        rows = rows[np.isin(rows[:, 5], sample.unlabelled) & ~known]
        return replace(
            sample,
            corners=np.vstack([sample.corners, rows[:, :4]]),
            class_ids=np.append(sample.class_ids, np.where(rows[:, 4] >= _SURE, rows[:, 5], IGNORED).astype(int)),
            outlines=sample.outlines + (None,) * len(rows),
            unlabelled=(),
        )
