"""What all detectors share in training: their data, and scoring on the held-out pictures."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from fieldbot_core.pictures import resize
from fieldbot_core.values import Boxes, Floats, Picture, Pixels
from fieldbot_learn.box_scores import LOWEST_SCORE, coco_ap, counts_at
from fieldbot_learn.datasets import IGNORED, BoxSample
from fieldbot_learn.networks.anchors import IGNORE, MINED
from fieldbot_learn.networks.building import build_network, deployed
from fieldbot_learn.training.box_augmentation import random_crop
from fieldbot_learn.training.mining import Miner
from fieldbot_learn.training.mixture import Mixture
from fieldbot_learn.training.mosaic import mosaic
from fieldbot_learn.training.parallel import in_threads
from fieldbot_learn.training.recipe import Recipe
from fieldbot_learn.training.sources import BoxSources
from fieldbot_perception.bundle import Normalisation, Provenance, Thresholds
from fieldbot_perception.detector import at_score, best_candidates, network_input
from fieldbot_perception.suppression import areas, suppress

_THRESHOLDS = [score / 100 for score in range(20, 100, 5)]
_MOST_BOXES = 128


def padded_targets(corners: Floats, class_ids: Floats, mined: Floats | None = None) -> tuple[Floats, Floats]:
    """Corners and labels in rows of one length, so that pictures can be batched."""
    labels = np.where(class_ids == IGNORED, IGNORE, class_ids + 1)
    if mined is not None:
        corners, labels = np.vstack([corners, mined]), np.append(labels, np.full(len(mined), MINED))
    kept = np.flatnonzero(areas(corners) > 1)[:_MOST_BOXES]
    rest = (0, _MOST_BOXES - len(kept))
    return np.pad(corners[kept], (rest, (0, 0))).astype(np.float32), np.pad(labels[kept], rest).astype(np.int64)


class DetectorTask:
    metric = "AP50"
    any_size: bool

    def __init__(self, recipe: Recipe, run: Path) -> None:
        self.recipe = recipe
        # The small detector needs no download to be fine-tuned. In the others, `pretrained` also fixes batch norms.
        download = recipe.pretrained and not (recipe.start_from and recipe.network == "small")
        self.network = build_network(recipe, recipe, download)
        self.mixture = Mixture(BoxSources(recipe, run))
        self.read = lru_cache(maxsize=None if recipe.in_memory else 500)(BoxSample.read)
        if recipe.in_memory:
            in_threads(self.read, self.mixture.samples)
        self.held_out: Sequence[Any] = self.mixture.held_out
        self.size = self.mixture.size
        self.provenance: list[Provenance] = self.mixture.provenance
        self.thresholds: Thresholds = recipe.thresholds
        self._miner = Miner(recipe.mining, self.mixture.samples, run)

    def deployed(self) -> nn.Module:
        return deployed(self.network, self.recipe)

    def begin_epoch(self, done: int) -> None:
        self._miner.catch_up(done, self._detect)

    def draw(self, rng: np.random.Generator) -> tuple[BoxSample, Floats]:
        """A training picture, and the corners of the hard negatives that it was drawn for, if any."""
        return self._miner.draw(rng) or (self.mixture.draw(rng), np.empty((0, 4)))

    def mosaic(self, rng: np.random.Generator, side: int) -> tuple[Pixels, Floats, Floats, Floats] | None:
        """For the recipe's share of draws: pixels, corners, class ids, and which classes are known."""
        if not self.recipe.mosaic or rng.uniform() >= self.recipe.mosaic:
            return None
        crop, corners, class_ids, unlabelled = mosaic(rng, self._draw_read, side, max(self.recipe.input_size))
        return crop, corners, class_ids, self._known(unlabelled)

    def stretched_crop(self, rng: np.random.Generator, side: int) -> tuple[Floats, ...]:
        """An example for a network that stretches each picture to its input."""
        if pieced := self.mosaic(rng, side):
            crop, corners, class_ids, known = pieced
            return crop, *padded_targets(corners, class_ids), known
        sample, mined = self.draw(rng)
        pixels, size = self.read(sample), self.recipe.input_size
        stretch = np.divide(size, pixels.shape[1::-1])
        outlines = tuple(None if outline is None else outline * stretch for outline in sample.outlines)
        stretched = replace(sample, corners=sample.corners * np.tile(stretch, 2), outlines=outlines)
        crop, corners, class_ids = random_crop(
            rng, stretched, resize(pixels, size), 1, side, self.recipe.any_way_up, mined * np.tile(stretch, 2)
        )
        return crop, *padded_targets(corners, class_ids), self.known(sample)

    def known(self, sample: BoxSample) -> Floats:
        """For each class, whether the picture has labels for it."""
        return self._known(sample.unlabelled)

    def probe(self) -> Floats:
        return self.input_of(self.mixture.held_out[0])

    def input_of(self, sample: BoxSample) -> Floats:
        return Normalisation().apply(
            network_input(Picture(0, self.read(sample)), self.recipe.input_size, self.any_size)
        )

    def as_batch(self, planes: Floats) -> torch.Tensor:
        return torch.from_numpy(planes)[None].to(next(self.deployed().parameters()).device)

    def validate(self) -> float:
        """Also sets the default score threshold from the held-out pictures."""
        results = [(sample, self._detect(sample, LOWEST_SCORE)) for sample in self.mixture.held_out]
        weight = self.recipe.recall_weight**2
        merits = [
            row["precision"] * row["recall"] / (weight * row["precision"] + row["recall"] + 1e-9)
            for row in counts_at(results, _THRESHOLDS)
        ]
        self.thresholds = at_score(self.thresholds, _THRESHOLDS[int(np.argmax(merits))])
        return coco_ap(results, len(self.recipe.classes))["ap50"]

    def infer(self, sample: BoxSample, planes: Floats) -> tuple[torch.Tensor, ...]:
        outputs: tuple[torch.Tensor, ...] = self.deployed()(self.as_batch(planes))
        return outputs

    def _known(self, unlabelled: Iterable[int]) -> Floats:
        return np.isin(range(len(self.recipe.classes)), list(unlabelled), invert=True).astype(np.float32)

    def _draw_read(self, rng: np.random.Generator) -> tuple[BoxSample, Pixels]:
        sample = self.mixture.draw(rng)
        return sample, self.read(sample)

    def _detect(self, sample: BoxSample, min_score: float) -> Boxes:
        planes = self.input_of(sample)
        corners, scores = (output[0].cpu().numpy() for output in self.infer(sample, planes)[:2])
        found = best_candidates(corners, scores, planes.shape[:0:-1], Picture(0, self.read(sample)))
        return suppress(found, at_score(self.thresholds, min_score))
