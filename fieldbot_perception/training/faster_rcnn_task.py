"""Training of Faster R-CNN: jointly, or with a frozen trunk whose features are computed once."""

from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from fieldbot_core.values import Floats
from fieldbot_perception.datasets import IGNORED, BoxSample
from fieldbot_perception.models.backbones import TAPS
from fieldbot_perception.models.faster_rcnn import FasterRcnn
from fieldbot_perception.suppression import areas
from fieldbot_perception.training.detector_task import DetectorTask
from fieldbot_perception.training.precision import half_precision
from fieldbot_perception.training.recipe import Recipe

_MOST_BOXES = 128
_MOST_CACHED = 1500
"""At 3 MB for a picture's features."""


class FasterRcnnTask(DetectorTask):
    outputs = ("corners", "scores", *TAPS)
    any_size = False

    def __init__(self, recipe: Recipe, run: Path) -> None:
        super().__init__(recipe, run)
        self.network = FasterRcnn(recipe.trunk or "", len(recipe.classes), recipe.anchor_sizes, recipe.pretrained)
        self.network.trunk.requires_grad_(not recipe.frozen_trunk)
        self._features = lru_cache(maxsize=_MOST_CACHED)(self._compute_features)

    def example(self, rng: np.random.Generator) -> tuple[Floats, ...]:
        """A mirrored feature map stands for the features of the mirrored picture."""
        recipe, sample = self.recipe, self.mixture.draw(rng)
        inputs = self._features(sample) if recipe.frozen_trunk else self.input_of(sample)
        extent = np.array(inputs.shape[:0:-1]) * (16 if recipe.frozen_trunk else 1)
        boxes = sample.corners * np.tile(np.divide(recipe.input_size, self.read(sample).shape[1::-1]), 2)
        for axis in range(2 if recipe.any_way_up else 1):
            if rng.uniform() < 0.5:
                inputs = np.flip(inputs, 2 - axis)
                # The first cell is centred on the first pixel, so a mirrored map spans one cell less.
                boxes[:, [axis, axis + 2]] = extent[axis] - 16 * recipe.frozen_trunk - boxes[:, [axis + 2, axis]]
        kept = np.flatnonzero(areas(boxes) > 1)[:_MOST_BOXES]
        corners, labels = np.zeros((_MOST_BOXES, 4), np.float32), np.zeros(_MOST_BOXES, np.int64)
        corners[: len(kept)] = boxes[kept]
        labels[: len(kept)] = np.where(sample.class_ids[kept] == IGNORED, -1, sample.class_ids[kept] + 1)
        return np.ascontiguousarray(inputs), corners, labels

    def loss(self, inputs: Tensor, *targets: Tensor) -> Tensor:
        return self.network.loss(
            inputs.float() if self.recipe.frozen_trunk else self.network.trunk(inputs)[-1], *targets
        )

    def deployed(self) -> nn.Module:
        return self.network

    def infer(self, sample: BoxSample, planes: Floats) -> tuple[Tensor, ...]:
        if not self.recipe.frozen_trunk:
            return super().infer(sample, planes)
        return self.network.detect(self.as_batch(self._features(sample)).float())

    def _compute_features(self, sample: BoxSample) -> Floats:
        pictures = self.as_batch(self.input_of(sample))
        with torch.no_grad(), half_precision(pictures.device, self.recipe.half_precision):
            return np.asarray(self.network.trunk(pictures)[-1][0].half().cpu().numpy())
