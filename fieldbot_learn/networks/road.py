"""The four road networks of Zhu et al. Each maps pictures to one road logit a pixel."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate, max_pool2d

from fieldbot_learn.networks.backbones import timm_model

_VGG16 = ((64, 2), (128, 2), (256, 3), (512, 3), (512, 3))
"""Width and number of convolutions in each block."""
_WAVES = (3, 12)


def convolutions(inputs: int, width: int, count: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for index in range(count):
        layers += [
            nn.Conv2d(width if index else inputs, width, 3, padding=1, bias=False),
            nn.BatchNorm2d(width),
            nn.ReLU(True),
        ]
    return nn.Sequential(*layers)


class Vgg16(nn.Module):
    """The 13 convolutions, with batch norm so that they train from scratch. Gives strides 1 to 16."""

    def __init__(self, divisor: int) -> None:
        super().__init__()
        self.widths = [width // divisor for width, _ in _VGG16]
        shapes = zip([3, *self.widths], self.widths, _VGG16, strict=False)
        self.blocks = nn.ModuleList(convolutions(inputs, width, count) for inputs, width, (_, count) in shapes)

    def forward(self, pictures: Tensor) -> list[Tensor]:
        maps: list[Tensor] = []
        for block in self.blocks:
            maps.append(block(max_pool2d(maps[-1], 2) if maps else pictures))
        return maps


def _upsampling_kernels() -> Tensor:
    """The usual bilinear tent, times cosines: the tent alone could not draw a stripe narrower than 32 pixels."""
    place = (torch.arange(64) + 0.5) / 64
    down, across = (
        (1 - (2 * place - 1).abs()) * torch.cos(torch.pi * torch.arange(count)[:, None] * place) for count in _WAVES
    )
    return 0.1 * torch.einsum("ay,bx->abyx", down, across).reshape(-1, 1, 64, 64)


class Fcn(nn.Module):
    def __init__(self, pretrained: bool = False) -> None:
        super().__init__()
        self._pretrained = pretrained
        self.encoder = Vgg16(1)
        self.dense = nn.Sequential(
            nn.MaxPool2d(2),
            *(nn.Conv2d(512, 4096, 7, padding=3, bias=False), nn.BatchNorm2d(4096), nn.ReLU(True)),
            *(nn.Conv2d(4096, 4096, 1, bias=False), nn.BatchNorm2d(4096), nn.ReLU(True)),
        )
        self.score = nn.Conv2d(4096, _WAVES[0] * _WAVES[1], 1)
        self.upsample = nn.ConvTranspose2d(self.score.out_channels, 1, 64, stride=32, padding=16)
        self.upsample.weight.data = _upsampling_kernels()
        if pretrained:
            self._start_from_imagenet()

    def _start_from_imagenet(self) -> None:
        """That VGG16 has biases and no batch norm, so each batch norm starts as the bias."""
        known = [layer for layer in timm_model("vgg16.tv_in1k", True).modules() if isinstance(layer, nn.Conv2d)]
        own = [*self.encoder.modules(), *self.dense]
        for name, kind in (("weight", nn.Conv2d), ("bias", nn.BatchNorm2d)):
            for layer, source in zip((each for each in own if isinstance(each, kind)), known, strict=True):
                getattr(layer, name).data.copy_(getattr(source, name))

    def train(self, mode: bool = True) -> "Fcn":
        super().train(mode)
        self.encoder.train(mode and not self._pretrained)
        return self

    def forward(self, pictures: Tensor) -> Tensor:
        logits: Tensor = self.upsample(self.score(self.dense(self.encoder(pictures)[-1])))
        return logits


class UNet(nn.Module):
    """The full decoder mirrors the encoder, with two convolutions a level.

    The light one has one convolution a level at half the width, and stops at stride 2.
    """

    def __init__(self, divisor: int, light_decoder: bool = False) -> None:
        super().__init__()
        self.encoder = Vgg16(divisor)
        *skips, inputs = self.encoder.widths
        self.decoder = nn.ModuleList()
        for skip in reversed(skips[1:] if light_decoder else skips):
            width = skip // 2 if light_decoder else skip
            self.decoder.append(convolutions(inputs + skip, width, 1 if light_decoder else 2))
            inputs = width
        self.head = nn.Conv2d(inputs, 1, 1)

    def forward(self, pictures: Tensor) -> Tensor:
        *skips, features = self.encoder(pictures)
        for level in self.decoder:
            features = level(torch.cat([interpolate(features, scale_factor=2, mode="bilinear"), skips.pop()], 1))
        logits: Tensor = self.head(features)
        return interpolate(logits, scale_factor=2, mode="bilinear") if skips else logits


ROAD_NETWORKS: dict[str, Callable[..., nn.Module]] = {
    "fcn": Fcn,
    "unet": partial(UNet, 1),
    "half-unet": partial(UNet, 2),
    "quarter-unet": partial(UNet, 4),
}
