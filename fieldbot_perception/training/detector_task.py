"""What all detectors share in training: their data, and scoring on the held-out pictures."""

from abc import ABC, abstractmethod
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from torch import nn

from fieldbot_core.values import Boxes, Floats, Picture
from fieldbot_perception.box_scores import LOWEST_SCORE, coco_ap, counts_at
from fieldbot_perception.bundle import Normalisation, Provenance, Thresholds
from fieldbot_perception.datasets import BoxSample, read_box_set
from fieldbot_perception.detector import at_score, best_candidates, network_input
from fieldbot_perception.suppression import suppress
from fieldbot_perception.training.mixture import Mixture
from fieldbot_perception.training.recipe import Recipe

_THRESHOLDS = [score / 100 for score in range(20, 100, 5)]


class DetectorTask(ABC):
    metric = "AP50"
    any_size: bool

    def __init__(self, recipe: Recipe, run: Path) -> None:
        self.recipe = recipe
        self.mixture = Mixture(
            recipe, run, lambda folder, negative: read_box_set(folder, recipe.classes, negative=negative)
        )
        self.read = lru_cache(maxsize=500)(BoxSample.read)
        self.size = self.mixture.size
        self.provenance: list[Provenance] = self.mixture.provenance
        self.thresholds: Thresholds = recipe.thresholds

    @abstractmethod
    def deployed(self) -> nn.Module: ...

    def probe(self) -> Floats:
        return self.input_of(self.mixture.held_out[0])

    def input_of(self, sample: BoxSample) -> Floats:
        return network_input(Picture(0, self.read(sample)), self.recipe.input_size, self.any_size, Normalisation())

    def as_batch(self, planes: Floats) -> torch.Tensor:
        return torch.from_numpy(planes)[None].to(next(self.deployed().parameters()).device)

    def validate(self) -> float:
        """Also sets the default score threshold to the one with the best F1 on the held-out pictures."""
        lenient = at_score(self.thresholds, LOWEST_SCORE)
        results = [(sample, suppress(self._candidates(sample), lenient)) for sample in self.mixture.held_out]
        f1 = [row["f1"] for row in counts_at(results, _THRESHOLDS)]
        self.thresholds = at_score(self.thresholds, _THRESHOLDS[int(np.argmax(f1))])
        return coco_ap(results, len(self.recipe.classes))["ap50"]

    def infer(self, sample: BoxSample, planes: Floats) -> tuple[torch.Tensor, ...]:
        outputs: tuple[torch.Tensor, ...] = self.deployed()(self.as_batch(planes))
        return outputs

    def _candidates(self, sample: BoxSample) -> Boxes:
        planes = self.input_of(sample)
        corners, scores = (output[0].cpu().numpy() for output in self.infer(sample, planes)[:2])
        return best_candidates(corners, scores, planes, Picture(0, self.read(sample)))
