"""Draws training pictures from several data sets."""

from typing import Generic

import numpy as np

from fieldbot_core.errors import InputError
from fieldbot_learn.training.sources import Sample, Sources
from fieldbot_perception.bundle import Provenance


class Mixture(Generic[Sample]):
    def __init__(self, sources: Sources[Sample]) -> None:
        self.held_out: list[Sample] = []
        self.provenance: list[Provenance] = []
        self._sets: list[list[Sample]] = []
        for source in sources.recipe.train:
            kept, held = sources.split(source)
            if not kept:
                raise InputError(
                    f"{source.path} leaves nothing to train on; it needs at least two pictures that are not also scored"
                )
            self._sets.append(kept)
            self.held_out += held
            kind = "simulated" if source.generate else source.kind
            self.provenance.append(Provenance(name=source.name, kind=kind, count=len(kept), licence=source.terms))
        if not self.held_out:
            raise InputError("the recipe has only negative sets; add one with labels")
        self.samples: list[Sample] = [sample for kept in self._sets for sample in kept]
        self.size = len(self.samples)
        pairs = zip(sources.recipe.train, self._sets, strict=True)
        shares = [source.share or len(kept) / self.size for source, kept in pairs]
        self._limits = np.cumsum(shares) / np.cumsum(shares)[-1]

    def draw(self, rng: np.random.Generator) -> Sample:
        samples = self._sets[int(self._limits.searchsorted(rng.random(), side="right"))]
        return samples[rng.integers(len(samples))]
