"""A network learns to hold what its teacher sees, which says far more about a picture than its boxes."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import adaptive_avg_pool2d, normalize

from fieldbot_learn.training.recipe import Recipe
from fieldbot_learn.training.teacher_models import teacher_model


class Imitation:
    def __init__(self, recipe: Recipe) -> None:
        self._weight, self._trunk = recipe.imitation, teacher_model(recipe).features().requires_grad_(False)

    def loss(self, pictures: Tensor, maps: Sequence[Tensor]) -> Tensor:
        """`maps` run from fine to coarse. Half of the batch is enough, and halves the teacher's time."""
        count, device = len(pictures) // 2, pictures.device.type
        kind = torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else torch.float32
        if (weight := next(self._trunk.parameters())).device != pictures.device or weight.dtype != kind:
            self._trunk.to(pictures.device, kind, memory_format=torch.channels_last)  # type: ignore[call-overload]
        with torch.no_grad():
            targets = self._trunk(pictures[:count].to(kind))
        targets = getattr(targets, "feature_maps", targets)
        with torch.autocast(device, enabled=False):
            misfits = [unexplained(_nearest(maps, target)[:count], target) for target in targets[-2:]]
        return self._weight * torch.stack(misfits).sum()


def _nearest(maps: Sequence[Tensor], target: Tensor) -> Tensor:
    """The coarsest map that is as fine as the target, at the target's size."""
    own = next(each for each in reversed(maps) if each.shape[-1] >= target.shape[-1])
    return own if own.shape[2:] == target.shape[2:] else adaptive_avg_pool2d(own, target.shape[2:])  # type: ignore[arg-type]


def unexplained(own: Tensor, target: Tensor) -> Tensor:
    """The share of the target's variance that the best linear map of `own` leaves. Solving for it needs no weights."""
    inputs, wanted = (each.permute(0, 2, 3, 1).flatten(0, 2).float() for each in (own, target))
    wanted = normalize(wanted)
    inputs, wanted = inputs - inputs.mean(0), wanted - wanted.mean(0)
    inputs = inputs / (inputs.square().mean().sqrt() + 1e-6)
    with torch.no_grad():
        ridge = 0.01 * len(inputs) * torch.eye(inputs.shape[1], device=inputs.device)
        mapping = torch.cholesky_solve(inputs.T @ wanted, torch.linalg.cholesky_ex(inputs.T @ inputs + ridge).L)
    return (inputs @ mapping - wanted).square().sum() / (wanted.square().sum() + 1e-6)
