"""A small detector learns to answer as another does, in every cell of any picture. It uses no labels."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, mse_loss

from fieldbot_core.errors import InputError
from fieldbot_learn.networks.building import stored_network
from fieldbot_learn.networks.small_detector import SmallDetector
from fieldbot_learn.training.recipe import Recipe
from fieldbot_perception.bundle import is_bundle, load_bundle

_BLENDED_SHARE, _MOST_BLENDED = 0.25, 0.5
_LOGITS_WEIGHT, _SIDES_WEIGHT = 0.2, 2.0
_OBJECT_WEIGHT = 30.0
"""How much more the features count where the teacher is sure of something."""


class Distillation:
    def __init__(self, recipe: Recipe, student: SmallDetector) -> None:
        """The student starts with the teacher's neck and heads, which are alike for every trunk."""
        bundle = load_bundle(recipe.teacher, "detector") if recipe.teacher and is_bundle(recipe.teacher) else None
        if not bundle or (bundle.manifest.network, bundle.manifest.classes) != ("small", recipe.classes):
            raise InputError("`distil` needs a `teacher` that is a small detector with the recipe's classes")
        self._teacher: SmallDetector = stored_network(bundle).requires_grad_(False)
        self._answer = torch.compile(self._teacher.explained) if recipe.compile else self._teacher.explained
        self._loss = torch.compile(_misfit) if recipe.compile else _misfit
        for part in ("levels", "logits", "sides"):
            getattr(student, part).load_state_dict(getattr(self._teacher, part).state_dict())

    def loss(self, student: SmallDetector, pictures: Tensor) -> Tensor:
        if self._teacher.logits.weight.device != pictures.device:
            self._teacher.to(pictures.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        # Blends of two pictures fill the gaps of a small set (Beyer et al., 2022).
        draws = torch.rand(2, len(pictures), 1, 1, 1, device=pictures.device)
        pictures = pictures.lerp(pictures.roll(1, 0), _MOST_BLENDED * draws[0] * (draws[1] < _BLENDED_SHARE))
        with torch.no_grad():
            wanted = self._answer(pictures)
        return self._loss(student, pictures, *wanted)


def _misfit(student: SmallDetector, pictures: Tensor, logits: Tensor, sides: Tensor, levels: list[Tensor]) -> Tensor:
    own_logits, own_sides, own_levels = student.explained(pictures)
    scores = logits.sigmoid()
    sure = scores.amax(1, keepdim=True).square()
    divergence = binary_cross_entropy_with_logits(own_logits, scores) - binary_cross_entropy_with_logits(logits, scores)
    total = divergence / (sure.mean() + 1e-3) + _LOGITS_WEIGHT * mse_loss(own_logits, logits)
    total += _SIDES_WEIGHT * (sure * (own_sides / sides).log().abs()).mean() / (sure.mean() + 1e-3)
    for own, wanted in zip(own_levels, levels, strict=True):
        weights = 1 + _OBJECT_WEIGHT * torch.max_pool2d(sure, sure.shape[-1] // wanted.shape[-1])
        total += (weights * (own.float() - wanted).square()).mean() / (weights * wanted.float().square()).mean()
    return total
