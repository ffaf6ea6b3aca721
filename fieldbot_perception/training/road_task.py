"""What the training loop needs to know about road models."""

from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from fieldbot_core.errors import InputError
from fieldbot_core.values import Floats, Pixels
from fieldbot_perception.bundle import Normalisation, Provenance, Thresholds
from fieldbot_perception.datasets import ROAD, UNKNOWN, MaskSample, read_mask_set
from fieldbot_perception.models.road import ROAD_NETWORKS
from fieldbot_perception.road_scores import confusion, mean_iou
from fieldbot_perception.training import road_augmentation
from fieldbot_perception.training.mixture import Mixture
from fieldbot_perception.training.recipe import Recipe

_THRESHOLDS = [score / 100 for score in range(40, 85, 5)]
"""The Dice loss favours road, so the best threshold tends to lie above one half."""


def road_loss(logits: Tensor, masks: Tensor) -> Tensor:
    """0.5·BCE + Dice, over the labelled pixels of the batch."""
    known, road = (masks != UNKNOWN).float(), (masks == ROAD).float()
    logits = logits[:, 0].float()
    entropy = binary_cross_entropy_with_logits(logits, road, known, reduction="sum") / known.sum().clamp(min=1)
    predicted = logits.sigmoid() * known
    return 0.5 * entropy + 1 - (2 * (predicted * road).sum() + 1) / (predicted.sum() + road.sum() + 1)


def build_road_network(recipe: Recipe) -> nn.Module:
    if recipe.network not in ROAD_NETWORKS:
        raise InputError(f"network {recipe.network!r} is not one of {', '.join(ROAD_NETWORKS)}")
    is_fcn = recipe.network == "fcn"
    step = 32 if is_fcn else 16
    if any(side % step or side <= 0 for side in recipe.input_size):
        raise InputError(f"input_size must be multiples of {step} for {recipe.network}")
    return ROAD_NETWORKS[recipe.network]() if is_fcn else ROAD_NETWORKS[recipe.network](recipe.light_decoder)


class RoadTask:
    metric = "mean IoU"
    outputs = ("road",)
    any_size = False

    def __init__(self, recipe: Recipe, run: Path) -> None:
        self._size = recipe.input_size
        self._augment = road_augmentation.AUGMENTATIONS[recipe.augmentation]
        self._mixture = Mixture(recipe, run, lambda folder, negative: read_mask_set(folder, negative=negative))
        self._read = lru_cache(maxsize=8000)(self._read_small)
        self.network = build_road_network(recipe)
        self.size = self._mixture.size
        self.provenance: list[Provenance] = self._mixture.provenance
        self.thresholds: Thresholds = recipe.thresholds

    def example(self, rng: np.random.Generator) -> tuple[Floats, ...]:
        pixels, mask = self._augment(rng, *self._read(self._mixture.draw(rng)), self._size)
        return Normalisation().apply(pixels), mask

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
        return self.example(np.random.default_rng(0))[0]

    def deployed(self) -> nn.Module:
        return _Probability(self.network)

    def _read_small(self, sample: MaskSample) -> tuple[Pixels, Pixels]:
        pixels, mask = sample.read()
        width, height = (min(side, 2 * max(self._size)) for side in mask.shape[::-1])
        return road_augmentation.shrink(pixels, mask, (width, height))


class _Probability(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, pictures: Tensor) -> Tensor:
        return torch.sigmoid(self.network(pictures))
