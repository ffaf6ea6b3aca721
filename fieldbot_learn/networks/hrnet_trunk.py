"""HRNet cut to three resolutions: branches side by side, which exchange their features after each stage."""

from typing import Any

from timm.models.hrnet import HighResolutionModule
from timm.models.resnet import BasicBlock
from torch import Tensor, nn

from fieldbot_learn.networks.backbones import timm_model

NAMES = ("hrnet", "resnet18", "resnet34")
"""What a trunk's name may begin with."""


class HrnetTrunk(nn.Module):
    """Gives each stage's branches, finest first."""

    def __init__(self, name: str, pretrained: bool) -> None:
        super().__init__()
        parts = _cut if name.startswith("hrnet") else _grown
        self.first, self.to_second, self.second, self.to_third, self.third = parts(timm_model(name, pretrained))

    def forward(self, pictures: Tensor) -> list[list[Tensor]]:
        first = self.first(pictures)
        second = self.second([transition(first) for transition in self.to_second])
        return [[first], second, self.third([*second, self.to_third(second[-1])])]


def _cut(whole: Any) -> tuple[Any, ...]:
    """timm's HRNet without its fourth resolution."""
    first = nn.Sequential(whole.conv1, whole.bn1, whole.act1, whole.conv2, whole.bn2, whole.act2, whole.layer1)
    return first, whole.transition1, whole.stage2, whole.transition2[-1], whole.stage3


def _grown(resnet: Any) -> tuple[Any, ...]:
    """An HRNet whose coarsest branches are a ResNet's layers, so that it can start from that ResNet's weights."""
    return (
        nn.Sequential(resnet.conv1, resnet.bn1, resnet.act1, resnet.maxpool, resnet.layer1),
        nn.ModuleList([nn.Identity(), resnet.layer2[0]]),
        _stage([64, 128], resnet.layer2[1:]),
        resnet.layer3[0],
        _stage([64, 128, 256], resnet.layer3[1:]),
    )


def _stage(widths: list[int], coarsest: nn.Module) -> nn.Module:
    """The new blocks and exchanges add nothing at first."""
    stage: Any = HighResolutionModule(len(widths), BasicBlock, (1,) * len(widths), widths, tuple(widths), "SUM")
    for branch in stage.branches:
        branch[0].zero_init_last()
    for exchange in (each for exchanges in stage.fuse_layers for each in exchanges):
        for last in [module for module in exchange.modules() if isinstance(module, nn.BatchNorm2d)][-1:]:
            nn.init.zeros_(last.weight)
    stage.branches[-1] = coarsest
    return nn.Sequential(stage)
