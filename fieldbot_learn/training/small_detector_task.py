"""Training of the small detector."""

from pathlib import Path

import numpy as np
from torch import Tensor

from fieldbot_core.values import Floats
from fieldbot_learn.training.anchoring import Anchor
from fieldbot_learn.training.box_augmentation import random_crop
from fieldbot_learn.training.detector_task import DetectorTask
from fieldbot_learn.training.imitation import Imitation
from fieldbot_learn.training.recipe import Recipe
from fieldbot_learn.training.small_detector_loss import cell_targets, small_detector_loss


class SmallDetectorTask(DetectorTask):
    outputs = ("corners", "scores")
    any_size = True

    def __init__(self, recipe: Recipe, run: Path) -> None:
        super().__init__(recipe, run)
        self._anchor = Anchor(recipe) if recipe.anchor else None
        if self._anchor:
            self.network.freeze_trunk()
        elif recipe.pretrained and not recipe.whole_trunk:
            self.network.freeze()
        self._imitation = Imitation(recipe) if recipe.imitation else None

    def example(self, rng: np.random.Generator) -> tuple[Floats, ...]:
        recipe, classes = self.recipe, len(self.recipe.classes)
        if pieced := self.mosaic(rng, recipe.crop_px):
            crop, corners, class_ids, known = pieced
        else:
            sample, mined = self.draw(rng)
            pixels, known = self.read(sample), self.known(sample)
            known *= 1 if len(sample.corners) else recipe.empty_weight
            scale = min(np.divide(recipe.input_size, pixels.shape[1::-1]))
            crop, corners, class_ids = random_crop(rng, sample, pixels, scale, recipe.crop_px, recipe.any_way_up, mined)
        closeness, weights, boxes = cell_targets(corners, class_ids, classes, recipe.crop_px)
        weights[:, ~closeness.any(axis=0)] *= recipe.background_weight
        return crop, closeness, weights, boxes, known

    def loss(self, inputs: Tensor, *targets: Tensor) -> Tensor:
        if self._anchor:
            return self._anchor.loss(self.network, inputs, *targets)
        if self._imitation is None:
            return small_detector_loss(*self.network(inputs), *targets)
        maps = self.network.trunk(inputs)
        logits, sides = self.network.cells(maps)
        return small_detector_loss(logits, sides, *targets) + self._imitation.loss(inputs, maps)
