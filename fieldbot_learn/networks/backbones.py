"""The seven backbones that Zhang et al. compare, each cut at stride 16."""

import logging
from typing import Any

import timm
import torchvision
from torch import Tensor, nn

from fieldbot_core.errors import InputError

_TIMM = {"resnet50": "tv_in1k", "resnet34": "a1_in1k", "resnet101": "a1_in1k", "vgg16": "tv_in1k", "vgg19": "tv_in1k"}
_TORCHVISION = {"squeezenet": ("squeezenet1_1", (2, 5, 13), 512), "alexnet": ("alexnet", (2, 5, 12), 256)}
BACKBONES = (*_TIMM, *_TORCHVISION)
TAPS = ("conv1", "layer1", "layer3")
"""ResNet's names for the three maps that a backbone gives; the last is the one to detect on."""


def timm_model(name: str, pretrained: bool, **options: Any) -> Any:
    logging.getLogger("timm").setLevel(logging.ERROR)
    try:
        return timm.create_model(name, pretrained, **options)
    except (RuntimeError, OSError) as error:
        raise InputError(f"cannot load the trunk {name}: {error}") from error


class Backbone(nn.Module):
    def __init__(self, name: str, pretrained: bool) -> None:
        super().__init__()
        if name not in BACKBONES:
            raise InputError(f"trunk {name!r} is not one of {', '.join(BACKBONES)}")
        self.layers: Any
        self._ends: tuple[int, ...] = ()
        try:
            if name in _TIMM:
                taps = (0, 1, 3) if name.startswith("resnet") else (1, 2, 4)
                self.layers = timm.create_model(
                    f"{name}.{_TIMM[name]}", pretrained, features_only=True, out_indices=taps
                )
                self.channels = self.layers.feature_info.channels()[-1]
            else:
                model, self._ends, self.channels = _TORCHVISION[name]
                self.layers = torchvision.models.get_model(model, weights="DEFAULT" if pretrained else None).features[
                    : self._ends[-1]
                ]
        except (RuntimeError, OSError) as error:
            raise InputError(f"cannot load the ImageNet weights of {name}: {error}") from error

    def forward(self, pictures: Tensor) -> list[Tensor]:
        if not self._ends:
            return list(self.layers(pictures))
        maps = [pictures]
        for start, end in zip((0, *self._ends), self._ends, strict=False):
            maps.append(self.layers[start:end](maps[-1]))
        return maps[1:]
