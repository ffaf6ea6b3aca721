"""A teacher labels the classes that a data set leaves open. Its boxes are model-labelled."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
from rich.progress import track

from fieldbot_core.files import replacing
from fieldbot_core.values import Picture
from fieldbot_learn.datasets import IGNORED, BoxSample
from fieldbot_learn.training.parallel import in_threads
from fieldbot_learn.training.recipe import Recipe
from fieldbot_learn.training.teacher_models import teacher_model
from fieldbot_perception.suppression import ious

_AT_ONCE = 256
"""Pictures that are read at a time."""


class Teacher:
    """A box that scores between the model's `possible` and `sure` is neither taught nor taken as background."""

    def __init__(self, recipe: Recipe, run: Path) -> None:
        self._classes, self._model, self._file = recipe.classes, teacher_model(recipe), run / "model-labelled.json"
        self._found: dict[str, list[list[float]]] = json.loads(self._file.read_text()) if self._file.exists() else {}

    def completed(self, samples: list[BoxSample]) -> list[BoxSample]:
        if new := [sample for sample in samples if sample.unlabelled and str(sample.picture) not in self._found]:
            self._model.require([self._classes[index] for sample in new for index in sample.unlabelled])
            new.sort(key=lambda sample: sample.height_px)
            for start in track(range(0, len(new), _AT_ONCE), "Teaching", transient=True):
                self._teach(new[start : start + _AT_ONCE])
            with replacing(self._file) as draft:
                draft.write_text(json.dumps(self._found))
        return [self._merged(sample) if sample.unlabelled else sample for sample in samples]

    def _teach(self, samples: list[BoxSample]) -> None:
        """Keeps rows of corners, score and class for each."""
        pictures = in_threads(lambda sample: Picture(0, sample.read()), samples)
        for sample, boxes in zip(samples, self._model.detect(pictures), strict=True):
            rows = np.column_stack([boxes.corners, boxes.scores, boxes.class_ids])
            self._found[str(sample.picture)] = rows.round(3).tolist()

    def _merged(self, sample: BoxSample) -> BoxSample:
        rows = np.reshape(self._found[str(sample.picture)], (-1, 6))
        known = ((ious(rows[:, :4], sample.corners) > 0.2) & (rows[:, 5:] == sample.class_ids)).any(axis=1)
        rows = rows[np.isin(rows[:, 5], sample.unlabelled) & ~known]
        taught = np.where(rows[:, 4] >= self._model.sure, rows[:, 5], IGNORED).astype(int)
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
