"""Which task trains a recipe."""

from pathlib import Path

import torch

from fieldbot_core.errors import InputError
from fieldbot_perception.training.faster_rcnn_task import FasterRcnnTask
from fieldbot_perception.training.recipe import Recipe
from fieldbot_perception.training.road_task import RoadTask
from fieldbot_perception.training.small_detector_task import SmallDetectorTask
from fieldbot_perception.training.task import TrainingTask
from fieldbot_perception.training.warm_start import start_from


def make_task(recipe: Recipe, run: Path) -> TrainingTask:
    torch.manual_seed(recipe.seed)
    task = _new_task(recipe, run)
    if recipe.start_from:
        start_from(recipe.start_from, task)
    return task


def _new_task(recipe: Recipe, run: Path) -> TrainingTask:
    if recipe.task == "road":
        return RoadTask(recipe, run)
    if recipe.network not in ("small", "faster-rcnn") or not recipe.trunk:
        raise InputError("a detector's recipe needs a `trunk`, and `network` must be small or faster-rcnn")
    return SmallDetectorTask(recipe, run) if recipe.network == "small" else FasterRcnnTask(recipe, run)
