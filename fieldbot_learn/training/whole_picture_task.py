"""Training of a detector that takes a square picture and has its own loss."""

import numpy as np
from torch import Tensor

from fieldbot_core.values import Floats
from fieldbot_learn.training.detector_task import DetectorTask


class WholePictureTask(DetectorTask):
    outputs = ("corners", "scores")
    any_size = False

    def example(self, rng: np.random.Generator) -> tuple[Floats, ...]:
        return self.stretched_crop(rng, self.recipe.crop_px if self.recipe.crops else self.recipe.input_size[0])

    def loss(self, inputs: Tensor, *targets: Tensor) -> Tensor:
        loss: Tensor = self.network.loss(inputs, *targets)
        return loss
