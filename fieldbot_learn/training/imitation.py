"""The small trunk learns to hold what the teacher's trunk sees, which says far more about a picture than its boxes."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import normalize

from fieldbot_learn.networks.detr import Detr


class Imitation:
    def __init__(self, teacher: str) -> None:
        self._trunk = Detr(teacher, [], {}).trunk().requires_grad_(False)

    def loss(self, pictures: Tensor, maps: Sequence[Tensor]) -> Tensor:
        """`maps` end with those at strides 16 and 32. Half of the batch is enough, and halves the teacher's time."""
        count, device = len(pictures) // 2, pictures.device.type
        kind = torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else torch.float32
        if (weight := next(self._trunk.parameters())).device != pictures.device or weight.dtype != kind:
            self._trunk.to(pictures.device, kind, memory_format=torch.channels_last)  # type: ignore[call-overload]
        with torch.no_grad():
            targets = self._trunk(pictures[:count].to(kind))
        targets = getattr(targets, "feature_maps", targets)
        with torch.autocast(device, enabled=False):
            return unexplained(maps[-2][:count], targets[-2]) + unexplained(maps[-1][:count], targets[-1])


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
