"""What can be a teacher: a DETR on the Hugging Face hub, or a detector's bundle."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import torch
from torch import nn

from fieldbot_core.errors import InputError
from fieldbot_core.model_settings import DetectorSettings
from fieldbot_core.values import Boxes, Floats, Picture
from fieldbot_learn.networks.building import stored_network
from fieldbot_learn.networks.detr import Detr
from fieldbot_learn.networks.small_detector import Features
from fieldbot_learn.training.hardware import best_device, half_precision
from fieldbot_learn.training.parallel import in_threads
from fieldbot_learn.training.recipe import Recipe
from fieldbot_perception.bundle import Normalisation, Thresholds, is_bundle, load_bundle
from fieldbot_perception.detector import Detector, best_candidates, network_input
from fieldbot_perception.suppression import suppress

_DETR_INPUT_SIZE, _DETR_BATCH = (640, 640), 32
_DOUBT = 0.1
"""How far to either side of its threshold a bundle is not sure."""


class DetrTeacher:
    possible, sure = 0.45, 0.88

    def __init__(self, name: str, recipe: Recipe) -> None:
        self._name, self._recipe = name, recipe

    def require(self, classes: Sequence[str]) -> None:
        self._network.require(classes)

    def detect(self, pictures: Sequence[Picture]) -> list[Boxes]:
        planes = in_threads(lambda each: Normalisation().apply(network_input(each, _DETR_INPUT_SIZE, True)), pictures)
        by_shape, found = defaultdict(list), dict[int, Boxes]()
        for index, each in enumerate(planes):
            by_shape[each.shape].append(index)
        size = _DETR_BATCH if best_device().type == "cuda" else 1
        for batch in (alike[at : at + size] for alike in by_shape.values() for at in range(0, len(alike), size)):
            for index, corners, scores in zip(batch, *self._infer([planes[each] for each in batch]), strict=True):
                candidates = best_candidates(
                    corners, scores, planes[index].shape[:0:-1], pictures[index], self.possible
                )
                found[index] = suppress(candidates, Thresholds(score=self.possible))
        return [found[index] for index in range(len(pictures))]

    def features(self) -> nn.Module:
        return Detr(self._name, [], {}).trunk()

    @cached_property
    def _network(self) -> Detr:
        return Detr(self._name, self._recipe.classes, self._recipe.class_map).to(best_device())

    def _infer(self, planes: list[Floats]) -> list[Floats]:
        inputs = torch.stack([torch.from_numpy(each).to(best_device()) for each in planes])
        with torch.no_grad(), half_precision(inputs.device, self._recipe.half_precision):
            outputs = self._network(inputs.contiguous(memory_format=torch.channels_last))
        return [output.float().cpu().numpy() for output in outputs]


class BundleTeacher:
    def __init__(self, name: str, recipe: Recipe) -> None:
        self._name, self._classes = name, recipe.classes
        self._bundle = load_bundle(name, "detector")
        threshold = self._bundle.manifest.thresholds.score
        self.possible, self.sure = max(threshold - _DOUBT, threshold / 2), threshold + _DOUBT

    def require(self, classes: Sequence[str]) -> None:
        if unknown := [each for each in classes if each not in self._bundle.manifest.classes]:
            raise InputError(f"{self._name} does not know the class {unknown[0]}")

    def detect(self, pictures: Sequence[Picture]) -> list[Boxes]:
        names = self._bundle.manifest.classes
        ids = np.array([self._classes.index(name) if name in self._classes else -1 for name in names])
        found = (self._detector.detect(picture, min_score=self.possible) for picture in pictures)
        return [replace(each, class_ids=ids[each.class_ids]).where(ids[each.class_ids] >= 0) for each in found]

    def features(self) -> nn.Module:
        if self._bundle.manifest.network != "small":
            raise InputError(f"only a DETR or the small detector can be imitated, and {self._name} is neither")
        return Features(stored_network(self._bundle)).eval()

    @cached_property
    def _detector(self) -> Detector:
        return Detector(DetectorSettings(model=self._name))


def teacher_model(recipe: Recipe) -> DetrTeacher | BundleTeacher:
    if not recipe.teacher:
        raise InputError("`taught` and `imitation` need a `teacher`; name one")
    return (BundleTeacher if is_bundle(recipe.teacher) else DetrTeacher)(recipe.teacher, recipe)
