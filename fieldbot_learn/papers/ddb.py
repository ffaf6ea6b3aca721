"""The excavator detector of Mao Liang et al.: depthwise dense blocks (DDB) and bottleneck down-sampling (BDM)."""

import math

import torch
from torch import Tensor, nn
from torchvision.ops import Conv2dNormActivation

from fieldbot_core.errors import InputError
from fieldbot_learn.networks.anchors import anchor_loss, by_anchor, decode, grid_anchors

SIDE = 300
MAPS = (38, 19, 10, 5, 3, 1)
_ANCHOR_PX = (30, 60, 111, 162, 213, 264, 315)
"""SSD's, which the paper leaves open."""


def _unit(inputs: int, outputs: int, kernel: int = 1, stride: int = 1, padding: int | None = None) -> nn.Module:
    """With as many outputs as inputs, a 3×3 convolution is depthwise."""
    groups = inputs if kernel > 1 and inputs == outputs else 1
    unit: nn.Module = Conv2dNormActivation(inputs, outputs, kernel, stride, padding, groups, activation_layer=nn.ReLU6)
    return unit


class _DenseBlock(nn.Sequential):
    def __init__(self, inputs: int, growth: int) -> None:
        super().__init__(_unit(inputs, growth), _unit(growth, growth, 3))

    def forward(self, features: Tensor) -> Tensor:
        return torch.cat([features, self[1](self[0](features))], 1)


def _stage(inputs: int, blocks: int, growth: int) -> nn.Module:
    return nn.Sequential(*(_DenseBlock(inputs + index * growth, growth) for index in range(blocks)))


def down_sampling(bdm: bool, padding: int = 1) -> nn.Module:
    """The paper's module, or else SSD's block at the same widths."""
    if bdm:
        return nn.Sequential(_unit(128, 256), _unit(256, 256, 3, 2, padding), _unit(256, 128))
    return nn.Sequential(_unit(128, 256), _unit(256, 128, 3, 2, padding))


class Network(nn.Module):
    def __init__(self, classes: int, side_px: int, trunk: str | None, pretrained: bool, bdm: bool = True) -> None:
        super().__init__()
        if side_px != SIDE or trunk:
            raise InputError(f"ddb has its own trunk and takes {SIDE}x{SIDE}; unset trunk, and set input_size to that")
        self.pool = nn.MaxPool2d(2, ceil_mode=True)
        self.stem = nn.Sequential(
            _unit(3, 64, 3, 2), _unit(64, 64), _unit(64, 64, 3), _unit(64, 128), _unit(128, 128, 3), self.pool
        )
        self.stages = nn.ModuleList([_stage(128, 4, 32), _stage(128, 6, 48), _stage(128, 6, 64), _stage(256, 6, 80)])
        self.transitions = nn.ModuleList([_unit(256, 128), _unit(416, 128), _unit(512, 256), _unit(736, 64)])
        self.convolved = nn.Sequential(_unit(128, 64, 3), _unit(64, 64, 3, 2))
        self.pooled = nn.Sequential(self.pool, _unit(128, 64))
        self.fusion = _unit(3 * 64, 128)
        self.bdms = nn.ModuleList(down_sampling(bdm, padding) for padding in (1, 1, 1, 0))
        self._values = classes + 1 + 4
        self.heads = nn.ModuleList(nn.Sequential(_unit(128, 128, 3), nn.Conv2d(128, 4 * self._values, 1)) for _ in MAPS)
        for module in self.modules():
            if isinstance(module, nn.Conv2d):
                nn.init.xavier_uniform_(module.weight)
        self.anchors: Tensor
        self.register_buffer("anchors", torch.cat(list(map(_anchors, MAPS, _ANCHOR_PX, _ANCHOR_PX[1:]))), False)

    def maps(self, pictures: Tensor) -> list[Tensor]:
        features, levels = self.stem(pictures), []
        for index, (stage, transition) in enumerate(zip(self.stages, self.transitions, strict=True)):
            levels.append(transition(stage(features)))
            features = self.pool(levels[-1]) if index < 2 else levels[-1]
        shallow = levels[1]
        maps = [shallow, self.fusion(torch.cat([self.convolved(shallow), self.pooled(shallow), features], 1))]
        for module in self.bdms:
            maps.append(module(maps[-1]))
        return maps

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        logits, offsets = self._heads(pictures)
        return decode(offsets, self.anchors), logits.softmax(-1)[..., 1:]

    def loss(self, pictures: Tensor, *targets: Tensor) -> Tensor:
        return anchor_loss(*self._heads(pictures), self.anchors, *targets)

    def _heads(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        pairs = zip(self.heads, self.maps(pictures), strict=True)
        outputs = torch.cat([by_anchor(head(features), self._values) for head, features in pairs], 1)
        return outputs[..., 4:], outputs[..., :4]


def _anchors(cells: int, size: int, following: int) -> Tensor:
    """Ratios 1, 1, 2 and ½."""
    between, long, short = math.sqrt(size * following), size * math.sqrt(2), size / math.sqrt(2)
    return grid_anchors(cells, SIDE, [(size, size), (between, between), (long, short), (short, long)])
