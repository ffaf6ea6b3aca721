"""Training of the small detector."""

from pathlib import Path

import numpy as np
from torch import Tensor

from fieldbot_core.values import Floats
from fieldbot_learn.training.box_augmentation import random_crop
from fieldbot_learn.training.detector_task import DetectorTask
from fieldbot_learn.training.recipe import Recipe
from fieldbot_learn.training.small_detector_loss import cell_targets, small_detector_loss


class SmallDetectorTask(DetectorTask):
    outputs = ("corners", "scores")
    any_size = True

    def __init__(self, recipe: Recipe, run: Path) -> None:
        super().__init__(recipe, run)
        if recipe.pretrained and not recipe.whole_trunk:
            self.network.freeze()

    def example(self, rng: np.random.Generator) -> tuple[Floats, ...]:
        recipe, (sample, mined) = self.recipe, self.draw(rng)
        pixels = self.read(sample)
        scale = min(np.divide(recipe.input_size, pixels.shape[1::-1]))
        crop, corners, class_ids = random_crop(rng, sample, pixels, scale, recipe.crop_px, recipe.any_way_up, mined)
        targets = cell_targets(corners, class_ids, len(recipe.classes), recipe.crop_px)
        return crop, *targets, self.known(sample)

    def loss(self, inputs: Tensor, *targets: Tensor) -> Tensor:
        return small_detector_loss(*self.network(inputs), *targets)
