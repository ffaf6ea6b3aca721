"""A one-stage detector for one CPU core: an ImageNet trunk, a top-down neck and one head at stride 8."""

from typing import Any, cast

import torch
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d, interpolate

from fieldbot_learn.networks.backbones import timm_model
from fieldbot_learn.networks.road import convolutions

STRIDE = 8
_WIDTHS = (96, 64, 48)
"""Of the neck at strides 32, 16 and 8."""


class SmallDetector(nn.Module):
    """For each cell: a logit a class, and the distances to the box's left, top, right and bottom."""

    def __init__(self, trunk: str, classes: int, pretrained: bool) -> None:
        super().__init__()
        self.trunk = timm_model(trunk, pretrained, features_only=True, out_indices=(1, 2, 3, 4))
        channels = self.trunk.feature_info.channels()[:0:-1]
        self.laterals = nn.ModuleList(
            nn.Sequential(nn.Conv2d(inputs, width, 1, bias=False), nn.BatchNorm2d(width))
            for inputs, width in zip(channels, _WIDTHS, strict=True)
        )
        self.levels = nn.ModuleList(
            convolutions(width, following, 2)
            for width, following in zip(_WIDTHS, [*_WIDTHS[1:], _WIDTHS[-1]], strict=True)
        )
        self.logits = nn.Conv2d(_WIDTHS[-1], classes, 1)
        self.sides = nn.Conv2d(_WIDTHS[-1], 4, 1)
        assert self.logits.bias is not None
        nn.init.constant_(self.logits.bias, -4.0)
        self._frozen: list[nn.Module] = []

    def freeze(self) -> None:
        """For a trunk that has learned already."""
        self._frozen = _freeze_for_cpu(self.trunk)

    def freeze_trunk(self) -> None:
        """For a short lesson on one kind of ground, whose statistics would displace those of all others."""
        self.trunk.requires_grad_(False)
        self._frozen = [self.trunk, self.laterals, self.levels]

    def train(self, mode: bool = True) -> "SmallDetector":
        super().train(mode)
        for module in self._frozen:
            module.eval()
        return self

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        return self.cells(self.trunk(pictures))

    def cells(self, maps: list[Tensor]) -> tuple[Tensor, Tensor]:
        """From the trunk's maps."""
        features = self.neck(maps)
        return self.logits(features).float(), self.sides(features).float().clamp(max=4).exp() * 2 * STRIDE

    def neck(self, maps: list[Tensor]) -> Tensor:
        features: Any = None
        for deep, lateral, level in zip(maps[:0:-1], self.laterals, self.levels, strict=True):
            features = level(
                lateral(deep) if features is None else lateral(deep) + interpolate(features, scale_factor=2)
            )
        return cast(Tensor, features)


class Features(nn.Module):
    """What a student can imitate: the neck's map at stride 8, and the trunk's at stride 16."""

    def __init__(self, network: SmallDetector) -> None:
        super().__init__()
        self.network = network

    def forward(self, pictures: Tensor) -> list[Tensor]:
        maps = self.network.trunk(pictures)
        return [self.network.neck(maps), maps[-2]]


class Decoded(nn.Module):
    """Corners (N, K, 4) and scores (N, K, classes), as every detector bundle gives them."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        logits, sides = self.network(pictures)
        return cell_corners(sides).flatten(2).transpose(1, 2), logits.sigmoid().flatten(2).transpose(1, 2)


def cell_corners(sides: Tensor) -> Tensor:
    y, x = ((torch.arange(count, device=sides.device) + 0.5) * STRIDE for count in sides.shape[2:])
    return torch.stack([x - sides[:, 0], y[:, None] - sides[:, 1], x + sides[:, 2], y[:, None] + sides[:, 3]], 1)


def _freeze_for_cpu(trunk: Any) -> list[nn.Module]:
    """Fixes the layers down to stride 4 and all depthwise kernels, whose gradients take most of a CPU's time."""
    modules = list(trunk.named_modules())
    stride_4 = trunk.feature_info.module_name(0) + "."
    last = max(index for index, (name, _) in enumerate(modules) if (name + ".").startswith(stride_4))
    early = [module for _, module in modules[: last + 1] if list(module.parameters(recurse=False))]
    for module in early:
        module.requires_grad_(False)
    for _, module in modules[last + 1 :]:
        if isinstance(module, nn.Conv2d) and module.groups > 1:
            module.requires_grad_(False)
            if type(module) is nn.Conv2d and module.stride == (2, 2):
                module.__class__ = _StridedDepthwise
    return early


class _StridedDepthwise(nn.Conv2d):
    """oneDNN's backward pass for these is thirty times slower than at stride 1 with every other value dropped."""

    def forward(self, features: Tensor) -> Tensor:
        if not self.training:
            return super().forward(features)
        return avg_pool2d(
            torch.conv2d(features, self.weight, self.bias, 1, self.padding, self.dilation, self.groups), 1, 2
        )
