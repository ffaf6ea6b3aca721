"""Which task trains a recipe."""

from collections.abc import Sequence
from pathlib import Path

import torch

from fieldbot_core.errors import InputError
from fieldbot_learn.networks.building import load_weights
from fieldbot_learn.training.faster_rcnn_task import FasterRcnnTask
from fieldbot_learn.training.loop import LAST
from fieldbot_learn.training.recipe import Recipe
from fieldbot_learn.training.road_task import RoadTask
from fieldbot_learn.training.small_detector_task import SmallDetectorTask
from fieldbot_learn.training.task import TrainingTask
from fieldbot_learn.training.whole_picture_task import WholePictureTask
from fieldbot_perception.bundle import load_bundle


def make_task(recipe: Recipe, run: Path) -> TrainingTask:
    torch.manual_seed(recipe.seed)
    task = _new_task(recipe, run)
    _check_layers(task.network, [*recipe.fixed_layers, *recipe.fresh_layers])
    for name, weight in task.network.named_parameters():
        if name.startswith(tuple(recipe.fixed_layers)):
            weight.requires_grad_(False)
    if recipe.start_from:
        bundle = load_bundle(recipe.start_from, recipe.task)
        if not (run / LAST).exists():  # A shipped model may have changed since the run began.
            load_weights(task.deployed(), bundle, fresh=recipe.fresh_layers)
        task.provenance[:0] = [source for source in bundle.manifest.training_data if source not in task.provenance]
    return task


def _check_layers(network: torch.nn.Module, starts: Sequence[str]) -> None:
    for start in starts:
        if not any(name.startswith(start) for name, _ in network.named_parameters()):
            parts = ", ".join(name for name, _ in network.named_children())
            raise InputError(f"no weight's name begins with {start!r}; the network's parts are {parts}")


def _new_task(recipe: Recipe, run: Path) -> TrainingTask:
    if recipe.task == "road":
        return RoadTask(recipe, run)
    if recipe.network == "small":
        return SmallDetectorTask(recipe, run)
    return FasterRcnnTask(recipe, run) if recipe.network == "faster-rcnn" else WholePictureTask(recipe, run)
