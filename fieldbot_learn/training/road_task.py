"""What the training loop needs to know about road models."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from fieldbot_core.values import Floats, Pixels
from fieldbot_learn.datasets import ROAD, UNKNOWN, MaskSample
from fieldbot_learn.networks.building import build_network, deployed
from fieldbot_learn.road_scores import confusion, mean_iou
from fieldbot_learn.training import road_augmentation
from fieldbot_learn.training.mixture import Mixture
from fieldbot_learn.training.parallel import in_threads
from fieldbot_learn.training.recipe import Recipe
from fieldbot_learn.training.sources import MaskSources
from fieldbot_perception.bundle import Normalisation, Provenance, Thresholds

_THRESHOLDS = [score / 100 for score in range(40, 85, 5)]
"""The Dice loss favours road, so the best threshold tends to lie above one half."""


def road_loss(logits: Tensor, masks: Tensor) -> Tensor:
    """0.5·BCE + Dice, over the labelled pixels of the batch."""
    known, road = (masks != UNKNOWN).float(), (masks == ROAD).float()
    logits = logits[:, 0].float()
    entropy = binary_cross_entropy_with_logits(logits, road, known, reduction="sum") / known.sum().clamp(min=1)
    predicted = logits.sigmoid() * known
    return 0.5 * entropy + 1 - (2 * (predicted * road).sum() + 1) / (predicted.sum() + road.sum() + 1)


class RoadTask:
    metric = "mean IoU"
    outputs = ("road",)
    any_size = False

    def __init__(self, recipe: Recipe, run: Path) -> None:
        self._recipe, self._size = recipe, recipe.input_size
        self._augment = road_augmentation.AUGMENTATIONS[recipe.augmentation]
        self._mixture = Mixture(MaskSources(recipe, run))
        self._read = lru_cache(maxsize=None if recipe.in_memory else 8000)(self._read_small)
        if recipe.in_memory:
            in_threads(self._read, self._mixture.samples)
        self.network = build_network(recipe, recipe, recipe.pretrained)
        self.held_out: Sequence[Any] = self._mixture.held_out
        self.size = self._mixture.size
        self.provenance: list[Provenance] = self._mixture.provenance
        self.thresholds: Thresholds = recipe.thresholds

    def begin_epoch(self, done: int) -> None:
        """All epochs are alike."""

    def example(self, rng: np.random.Generator) -> tuple[Floats, ...]:
        return self._augment(rng, *self._read(self._mixture.draw(rng)), self._size)

    def loss(self, inputs: Tensor, *targets: Tensor) -> Tensor:
        return road_loss(self.network(inputs), *targets)

    def validate(self) -> float:
        """Also sets the mask's threshold to the one that is best on the held-out pictures."""
        counts = np.zeros((len(_THRESHOLDS), 2, 2), int)
        device = next(self.network.parameters()).device
        for sample in self._mixture.held_out:
            pixels, mask = road_augmentation.shrink(*self._read(sample), self._size)
            logits = self.network(torch.from_numpy(Normalisation().apply(pixels))[None].to(device))
            probability = logits[0, 0].sigmoid().cpu().numpy()
            counts += [confusion(probability > threshold, mask) for threshold in _THRESHOLDS]
        score, threshold = max(zip(map(mean_iou, counts), _THRESHOLDS, strict=True))
        self.thresholds = Thresholds(score=threshold)
        return score

    def probe(self) -> Floats:
        return Normalisation().apply(self.example(np.random.default_rng(0))[0])

    def deployed(self) -> nn.Module:
        return deployed(self.network, self._recipe)

    def _read_small(self, sample: MaskSample) -> tuple[Pixels, Pixels]:
        pixels, mask = sample.read()
        width, height = (min(side, 2 * max(self._size)) for side in mask.shape[::-1])
        return road_augmentation.shrink(pixels, mask, (width, height))
