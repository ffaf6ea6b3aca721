"""Training of a detector that takes a square picture and has its own loss."""

from dataclasses import replace

import numpy as np
from torch import Tensor

from fieldbot_core.pictures import resize
from fieldbot_core.values import Floats
from fieldbot_learn.training.box_augmentation import random_crop
from fieldbot_learn.training.detector_task import DetectorTask, padded_targets
from fieldbot_perception.bundle import Normalisation


class WholePictureTask(DetectorTask):
    outputs = ("corners", "scores")
    any_size = False

    def example(self, rng: np.random.Generator) -> tuple[Floats, ...]:
        """The picture is first stretched to the square, as it will be in use."""
        sample, mined = self.draw(rng)
        pixels = self.read(sample)
        stretch = self.recipe.input_size[0] / np.array(pixels.shape[1::-1] * 2)
        square = replace(sample, corners=sample.corners * stretch, outlines=(None,) * len(sample.corners))
        pixels = resize(pixels, self.recipe.input_size)
        crop, corners, class_ids = random_crop(
            rng, square, pixels, 1, len(pixels), self.recipe.any_way_up, mined * stretch
        )
        return Normalisation().apply(crop), *padded_targets(corners, class_ids), self.known(sample)

    def loss(self, inputs: Tensor, *targets: Tensor) -> Tensor:
        loss: Tensor = self.network.loss(inputs, *targets)
        return loss
