"""A recipe's data sets as samples, with some held out."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np

from fieldbot_learn.datasets import IGNORED, BoxSample, MaskSample, read_box_set, read_labelled, read_mask_set
from fieldbot_learn.training.catalogue import data_folder
from fieldbot_learn.training.leaks import ScoredPictures
from fieldbot_learn.training.parallel import in_threads
from fieldbot_learn.training.recipe import Recipe, Source
from fieldbot_learn.training.teacher import Teacher

Sample = TypeVar("Sample", MaskSample, BoxSample)


class Sources(ABC, Generic[Sample]):
    def __init__(self, recipe: Recipe, run: Path) -> None:
        self.recipe, self._run = recipe, run

    def split(self, source: Source) -> tuple[list[Sample], list[Sample]]:
        """The samples to train on, and those held out. Neither has a picture that the recipe scores."""
        folder = source.generated_folder(self._run) if source.generate else data_folder(source.path)
        samples = self._completed(
            source, [sample for sample in self._read(source, folder, "train") if source.keeps(sample.picture)]
        )
        if self._scored and not source.generate:
            scored = in_threads(lambda sample: self._scored.include(read_labelled(sample.picture)), samples)
            samples = [sample for sample, is_scored in zip(samples, scored, strict=True) if not is_scored]
        groups = [_group(source, sample.picture) for sample in samples]
        share = 0 if source.negative and not source.with_objects else self.recipe.holdout
        if len(set(groups)) == 1:  # Of a single recording, the end is held out: neighbouring frames look alike.
            end = int(len(samples) * (1 - share))
            return samples[:end], samples[end:]
        held = _held_groups(groups, share)
        return (
            [sample for sample, group in zip(samples, groups, strict=True) if group not in held],
            [sample for sample, group in zip(samples, groups, strict=True) if group in held],
        )

    def tested(self, source: Source) -> list[Sample]:
        return self._completed(source, self._read(source, data_folder(source.path), "val"))

    @cached_property
    def _scored(self) -> ScoredPictures:
        sets = map(self.tested, self.recipe.test)
        return ScoredPictures(read_labelled(sample.picture) for samples in sets for sample in samples)

    def _completed(self, source: Source, samples: list[Sample]) -> list[Sample]:
        return samples

    @abstractmethod
    def _read(self, source: Source, folder: Path, split: str) -> list[Sample]: ...


class MaskSources(Sources[MaskSample]):
    def _read(self, source: Source, folder: Path, split: str) -> list[MaskSample]:
        return read_mask_set(folder, negative=source.negative, split=split, class_map=self.recipe.class_map)


class BoxSources(Sources[BoxSample]):
    def _read(self, source: Source, folder: Path, split: str) -> list[BoxSample]:
        recipe = self.recipe
        return read_box_set(
            folder,
            recipe.classes,
            negative=source.negative,
            split=split,
            class_map=recipe.class_map,
            complete=source.complete,
        )

    def _completed(self, source: Source, samples: list[BoxSample]) -> list[BoxSample]:
        samples = self._teacher.completed(samples) if source.taught else samples
        return [each for each in samples if source.with_objects in (None, (each.class_ids != IGNORED).any())]

    @cached_property
    def _teacher(self) -> Teacher:
        return Teacher(self.recipe, self._run)


def _group(source: Source, picture: Path) -> str:
    match = re.match(source.group, picture.stem)
    return match.group() if match else picture.stem


def _held_groups(groups: Sequence[str], share: float) -> set[str]:
    """The same for every seed, so that runs can be compared."""
    names = sorted(set(groups))
    order = np.random.default_rng(0).permutation(len(names))
    return {names[index] for index in order[: min(int(np.ceil(len(names) * share)), len(names) - 1, 60)]}
