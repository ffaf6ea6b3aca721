"""Draws training pictures from several data sets, and holds some out."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np

from fieldbot_core.errors import InputError
from fieldbot_perception.bundle import Provenance
from fieldbot_perception.datasets import BoxSample, MaskSample
from fieldbot_perception.training.recipe import Recipe, Source, data_folder

Sample = TypeVar("Sample", MaskSample, BoxSample)


class Mixture(Generic[Sample]):
    def __init__(self, recipe: Recipe, run: Path, read: Callable[[Path, bool], list[Sample]]) -> None:
        self.held_out: list[Sample] = []
        self.provenance: list[Provenance] = []
        self._sets: list[list[Sample]] = []
        for source in recipe.train:
            folder = source.generated_folder(run) if source.generate else data_folder(source.path)
            samples = [sample for sample in read(folder, source.negative) if source.keeps(sample.picture)]
            groups = [_group(source, sample.picture) for sample in samples]
            held = _held_groups(groups, 0 if source.negative else recipe.holdout)
            kept = [sample for sample, group in zip(samples, groups, strict=True) if group not in held]
            if not kept:
                raise InputError(f"{folder} leaves nothing to train on; it needs at least two pictures")
            self._sets.append(kept)
            self.held_out += [sample for sample, group in zip(samples, groups, strict=True) if group in held]
            self.provenance.append(
                Provenance(name=source.name, kind=source.kind, count=len(kept), licence=source.licence)
            )
        if not self.held_out:
            raise InputError("the recipe has only negative sets; add one with labels")
        self.size = sum(map(len, self._sets))
        shares = [source.share or len(kept) / self.size for source, kept in zip(recipe.train, self._sets, strict=True)]
        self._odds = np.array(shares) / sum(shares)

    def draw(self, rng: np.random.Generator) -> Sample:
        samples = self._sets[rng.choice(len(self._sets), p=self._odds)]
        return samples[rng.integers(len(samples))]


def _group(source: Source, picture: Path) -> str:
    match = re.match(source.group, picture.stem)
    return match.group() if match else picture.stem


def _held_groups(groups: Sequence[str], share: float) -> set[str]:
    """The same for every seed, so that runs can be compared."""
    names = sorted(set(groups))
    order = np.random.default_rng(0).permutation(len(names))
    return {names[index] for index in order[: min(int(np.ceil(len(names) * share)), 60)]}
