"""Training of a detector that takes a square picture and has its own loss."""

from pathlib import Path

import numpy as np
from torch import Tensor

from fieldbot_core.errors import InputError
from fieldbot_core.values import Floats
from fieldbot_learn.training.detector_task import DetectorTask
from fieldbot_learn.training.imitation import Imitation
from fieldbot_learn.training.recipe import Recipe


class WholePictureTask(DetectorTask):
    outputs = ("corners", "scores")
    any_size = False

    def __init__(self, recipe: Recipe, run: Path) -> None:
        if recipe.imitation and recipe.network != "hrnet":
            raise InputError(f"only small and hrnet can imitate a teacher; set imitation=0 for {recipe.network}")
        super().__init__(recipe, run)
        self._further = {"imitation": Imitation(recipe).loss} if recipe.imitation else {}

    def example(self, rng: np.random.Generator) -> tuple[Floats, ...]:
        return self.stretched_crop(rng, self.recipe.crop_px if self.recipe.crops else self.recipe.input_size[0])

    def loss(self, inputs: Tensor, *targets: Tensor) -> Tensor:
        loss: Tensor = self.network.loss(inputs, *targets, **self._further)
        return loss
