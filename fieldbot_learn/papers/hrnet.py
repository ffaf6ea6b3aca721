"""The people and vehicle detector of Chen Chang et al.: HRNet, two local heads, a body head and a classifier."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import affine_grid, cross_entropy, grid_sample, interpolate
from torchvision.ops import Conv2dNormActivation, box_convert, nms

from fieldbot_core.errors import InputError
from fieldbot_learn.networks.anchors import (
    IGNORE,
    anchor_loss,
    by_anchor,
    decode,
    grid_anchors,
    match,
    match_evenly,
    open_logits,
    overlaps,
)
from fieldbot_learn.networks.backbones import timm_model
from fieldbot_learn.networks.hrnet_trunk import NAMES, HrnetTrunk

# The paper leaves these open.
LOCAL_PX, FOREGROUND = 16, 0.5
_LOCAL_WEIGHT = 1.0
"""λ1 and λ2; λ3 is one."""
_SHAPES = [(size * ratio, size / ratio) for size in (28, 56, 112, 224) for ratio in (0.6, 0.85, 1.3)]
_WIDTH, _CROP_PX, _CANDIDATES, _SELECTED = 32, 64, 300, 32


def modified_iou(candidates: Tensor, true: Tensor) -> Tensor:
    """The sum of a candidate's overlaps with all true boxes, divided by its own area."""
    return overlaps(candidates, true).sum(1)


def select(body: Tensor, local: Tensor, foreground: Tensor) -> Tensor:
    """For each body box, whether a foreground local box overlaps it."""
    return ((overlaps(body, local) > 0) & foreground).any(1)


class Network(nn.Module):
    def __init__(
        self,
        classes: int,
        side_px: int,
        trunk: str | None,
        pretrained: bool,
        local_heads: bool = True,
        fusion: bool = True,
    ) -> None:
        super().__init__()
        if classes != 2 or side_px % 32 or not trunk or not trunk.startswith(NAMES):
            raise InputError(
                "hrnet needs two classes, an input_size that 32 divides, and a trunk such as hrnet_w18 or resnet18"
            )
        self.trunk = HrnetTrunk(trunk, pretrained and "." in trunk).eval()  # A name without a tag has no weights.
        widths = [[branch.shape[1] for branch in stage] for stage in self.trunk(torch.zeros(1, 3, 32, 32))]
        self.local_heads = nn.ModuleList(
            nn.Sequential(Conv2dNormActivation(stage[0], _WIDTH // 2), nn.Conv2d(_WIDTH // 2, 2, 1))
            for stage in (widths[:2] if local_heads else [])
        )
        fused = widths if fusion else widths[-1:]
        self.correlations = nn.ModuleList(Conv2dNormActivation(sum(stage), 3 * _WIDTH // len(fused)) for stage in fused)
        self.body_head = nn.Sequential(
            Conv2dNormActivation(3 * _WIDTH, 3 * _WIDTH, dilation=3), nn.Conv2d(3 * _WIDTH, len(_SHAPES) * (3 + 4), 1)
        )
        self.resnet: Any = timm_model("resnet50.a1_in1k", pretrained, num_classes=0).requires_grad_(not pretrained)
        self.classifier = nn.Linear(self.resnet.num_features, 3)
        self._pretrained = pretrained

    def train(self, mode: bool = True) -> "Network":
        super().train(mode)
        self.resnet.train(mode and not self._pretrained)
        return self

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        """For one picture. A box's score is the geometric mean of the body head's and the classifier's."""
        local, logits, offsets, _ = self._heads(pictures)
        anchors, local_boxes = _grids(pictures)
        boxes, scores = _body_boxes(logits[0], offsets[0], anchors, _SELECTED)
        if local:
            foreground = torch.stack([head[0, :, 1] > head[0, :, 0] for head in local]).any(0)
            scores = scores * select(boxes, local_boxes, foreground)[:, None]
        classes = self._classify(_crops(pictures, boxes)).softmax(-1)[:, 1:]
        return boxes[None], (scores * classes).sqrt()[None]

    def loss(
        self,
        pictures: Tensor,
        corners: Tensor,
        labels: Tensor,
        known: Tensor,
        imitation: Callable[[Tensor, Sequence[Tensor]], Tensor] | None = None,
    ) -> Tensor:
        local, logits, offsets, maps = self._heads(pictures)
        anchors, local_boxes = _grids(pictures)
        total = anchor_loss(logits, offsets, anchors, corners, labels, known, matcher=match_evenly)
        for head, guesses in enumerate(local):
            total = total + _LOCAL_WEIGHT * _local_loss(guesses, local_boxes, corners, labels, known[:, head], head + 1)
        crops, wanted, count = [], [], max(1, len(pictures) // 4)  # The classifier is costly, and learns from few.
        for index, (true, own) in enumerate(zip(corners[:count], labels, strict=False)):
            found = _body_boxes(logits[index].detach(), offsets[index].detach(), anchors, 3)[0]
            boxes = torch.cat([true[own > 0], found])[[0, -3, -2, -1]]
            crops.append(_crops(pictures[index : index + 1], boxes))
            wanted.append(match(boxes, true, own, each_its_best=False)[0])
        classes = torch.cat(wanted)
        guesses = open_logits(self._classify(torch.cat(crops)), classes, known[:count].repeat_interleave(4, 0))
        total = total + cross_entropy(guesses, classes, ignore_index=IGNORE, reduction="none").mean()
        return total + imitation(pictures, maps) if imitation else total

    def _heads(self, pictures: Tensor) -> tuple[list[Tensor], Tensor, Tensor, list[Tensor]]:
        """Each local head's logits (N, cells, 2) at stride 4; the body's logits and offsets at 8; maps at 8 and 16."""
        stages, size = self.trunk(pictures), pictures.shape[-1] // 8
        local = [by_anchor(head(stage[0]), 2) for head, stage in zip(self.local_heads, stages, strict=False)]
        fused = [
            correlation(torch.cat([interpolate(branch, size, mode="bilinear") for branch in stage], 1))
            for correlation, stage in zip(self.correlations, stages[-len(self.correlations) :], strict=True)
        ]
        features = self.body_head[0](torch.cat(fused, 1))
        body = by_anchor(self.body_head[1](features), 3 + 4)
        return local, body[..., 4:], body[..., :4], [features, stages[-1][-1]]

    def _classify(self, crops: Tensor) -> Tensor:
        logits: Tensor = self.classifier(self.resnet(crops.contiguous(memory_format=torch.channels_last)))
        return logits.float()


def _local_loss(guesses: Tensor, boxes: Tensor, corners: Tensor, labels: Tensor, known: Tensor, label: int) -> Tensor:
    targets = []
    for true, own, is_known in zip(corners, labels, known.bool(), strict=True):
        inside = (modified_iou(boxes, true[own == label]) > FOREGROUND).long()
        unsure = (modified_iou(boxes, true[own == IGNORE]) > 0) | ~is_known
        targets.append(torch.where(unsure & (inside == 0), IGNORE, inside))
    return cross_entropy(guesses.flatten(0, 1), torch.cat(targets), ignore_index=IGNORE, reduction="none").mean()


def _grids(pictures: Tensor) -> tuple[Tensor, Tensor]:
    """The body head's anchors and the local heads' boxes."""
    side_px = pictures.shape[-1]
    anchors = grid_anchors(side_px // 8, side_px, _SHAPES)
    return anchors.to(pictures.device), grid_anchors(side_px // 4, side_px, [(LOCAL_PX, LOCAL_PX)]).to(pictures.device)


def _body_boxes(logits: Tensor, offsets: Tensor, anchors: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Always `count` of them, so that the graph can be exported. A suppressed one scores zero."""
    scores = logits.softmax(-1)[:, 1:]
    best, rows = scores.amax(1).topk(min(_CANDIDATES, len(scores)))
    boxes = decode(offsets[rows], anchors[rows])
    survives = torch.zeros_like(best).scatter(0, nms(boxes, best, 0.5), 1.0)
    chosen = (best + survives).topk(count).indices
    return boxes[chosen], (scores[rows] * survives[:, None])[chosen]


def _crops(picture: Tensor, boxes: Tensor) -> Tensor:
    centres, sizes = (box_convert(boxes, "xyxy", "cxcywh") / picture.shape[-1]).split(2, 1)
    views = torch.cat([torch.diag_embed(sizes * 1.15), 2 * centres[..., None] - 1], 2)
    with torch.autocast(picture.device.type, enabled=False):
        grid = affine_grid(views, [len(boxes), 3, _CROP_PX, _CROP_PX], align_corners=False)
        strip = grid_sample(picture, grid.flatten(0, 1)[None], align_corners=False)
    return strip.reshape(3, -1, _CROP_PX, _CROP_PX).transpose(0, 1)
