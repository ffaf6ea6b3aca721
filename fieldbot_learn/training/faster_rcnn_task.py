"""Training of Faster R-CNN: jointly or in four steps, also on a frozen trunk whose features are computed once."""

import copy
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from fieldbot_core.values import Floats
from fieldbot_learn.datasets import BoxSample
from fieldbot_learn.networks.backbones import TAPS
from fieldbot_learn.papers.faster_rcnn import FasterRcnn
from fieldbot_learn.training.checkpoints import load_checkpoint, save_checkpoint
from fieldbot_learn.training.detector_task import DetectorTask, padded_targets
from fieldbot_learn.training.hardware import half_precision
from fieldbot_learn.training.recipe import Recipe

_MOST_CACHED = 1500
"""At 3 MB for a picture's features."""


class FasterRcnnTask(DetectorTask):
    outputs = ("corners", "scores", *TAPS)
    any_size = False
    network: FasterRcnn

    def __init__(self, recipe: Recipe, run: Path) -> None:
        super().__init__(recipe, run)
        self.network.trunk.requires_grad_(not recipe.frozen_trunk)
        self._features = lru_cache(maxsize=_MOST_CACHED)(self._compute_features)
        self._step, self._first_step_file = 0, run / "step-1.safetensors"
        self._other = copy.deepcopy(self.network) if recipe.step_epochs else self.network
        """The untrained network during step 1, and during step 2 the one that step 1 left."""

    def begin_epoch(self, done: int) -> None:
        """The steps: the RPN; a fresh detector on its proposals; the RPN's own layers; the detector's."""
        super().begin_epoch(done)
        if not (length := self.recipe.step_epochs):
            return
        self._step = min(done // length, 3) + 1
        if done == length:
            save_checkpoint(self._first_step_file, self.network, [])
            self.network.load_state_dict(self._other.state_dict() | self.network.rpn.state_dict(prefix="rpn."))
        if self._step == 2:
            load_checkpoint(self._first_step_file, self._other.to(next(self.network.parameters()).device))

    def example(self, rng: np.random.Generator) -> tuple[Floats, ...]:
        """A mirrored feature map stands for the features of the mirrored picture."""
        recipe = self.recipe
        if recipe.crops:
            return self.stretched_crop(rng, recipe.crop_px)
        sample, mined = self.draw(rng)
        inputs = self._features(sample) if recipe.frozen_trunk else self.input_of(sample)
        extent = np.array(inputs.shape[:0:-1]) * (16 if recipe.frozen_trunk else 1)
        boxes = np.vstack([sample.corners, mined]) * np.tile(
            np.divide(recipe.input_size, self.read(sample).shape[1::-1]), 2
        )
        for axis in range(2 if recipe.any_way_up else 1):
            if rng.uniform() < 0.5:
                inputs = np.flip(inputs, 2 - axis)
                # The first cell is centred on the first pixel, so a mirrored map spans one cell less.
                boxes[:, [axis, axis + 2]] = extent[axis] - 16 * recipe.frozen_trunk - boxes[:, [axis + 2, axis]]
        true, mined = np.split(boxes, [len(sample.corners)])
        return np.ascontiguousarray(inputs), *padded_targets(true, sample.class_ids, mined), self.known(sample)

    def loss(self, inputs: Tensor, *targets: Tensor) -> Tensor:
        maps = self._maps(self.network, inputs, learning=self._step < 3)
        if self._step == 2:
            proposals, _ = self._other.rpn_loss(self._maps(self._other, inputs, learning=False), *targets)
            return self.network.detector_loss(maps, proposals, *targets)
        proposals, rpn_loss = self.network.rpn_loss(maps, *targets)
        if self._step in (1, 3):
            return rpn_loss
        detector_loss = self.network.detector_loss(maps, proposals, *targets)
        return detector_loss if self._step == 4 else detector_loss + rpn_loss

    def _maps(self, network: FasterRcnn, inputs: Tensor, learning: bool) -> Tensor:
        """From the shared layers. When they do not learn, neither do their statistics."""
        if not learning:
            network.trunk.eval()
            network.neck.eval()
        with torch.set_grad_enabled(learning):
            maps: Tensor = network.neck(inputs.float() if self.recipe.frozen_trunk else network.trunk(inputs)[-1])
        return maps

    def infer(self, sample: BoxSample, planes: Floats) -> tuple[Tensor, ...]:
        if not self.recipe.frozen_trunk:
            return super().infer(sample, planes)
        return self.network.detect(self.as_batch(self._features(sample)).float())

    def _compute_features(self, sample: BoxSample) -> Floats:
        pictures = self.as_batch(self.input_of(sample))
        with torch.no_grad(), half_precision(pictures.device, self.recipe.half_precision):
            return np.asarray(self.network.trunk(pictures)[-1][0].half().cpu().numpy())
