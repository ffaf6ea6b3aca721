"""Faster R-CNN from torchvision's parts: one map, RoI pooling, two dense layers."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torchvision.models.detection import FasterRCNN
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.models.detection.image_list import ImageList
from torchvision.models.detection.roi_heads import fastrcnn_loss
from torchvision.models.detection.rpn import RegionProposalNetwork
from torchvision.ops import MultiScaleRoIAlign, clip_boxes_to_image, nms, roi_pool

from fieldbot_learn.networks.anchors import IGNORE, MINED, open_logits, overlaps
from fieldbot_learn.networks.backbones import Backbone

_WIDTH = 256
_CANDIDATES, _PROPOSALS = 1000, 300
_SHOWN_MAPS = 36
_REGRESSION_WEIGHT = 10 * 256 / 2400
"""λ over the papers' normaliser, as a multiple of torchvision's 1 / 256."""


class _RoiPool(MultiScaleRoIAlign):  # type: ignore[misc]
    """Max pooling, under the type that FasterRCNN insists on."""

    def forward(self, maps: dict[str, Tensor], boxes: list[Tensor], sizes: list[tuple[int, int]]) -> Tensor:
        with torch.autocast(maps["0"].device.type, enabled=False):
            pooled: Tensor = roi_pool(maps["0"].float(), [each.float() for each in boxes], 7, 1 / 16)
        return pooled


class _Rpn(RegionProposalNetwork):  # type: ignore[misc]
    def assign_targets_to_anchors(self, anchors: list[Tensor], targets: list[dict[str, Tensor]]) -> Any:
        """A picture that leaves a class unlabelled has no background."""
        labels, boxes = super().assign_targets_to_anchors(anchors, targets)
        pairs = zip(labels, targets, strict=True)
        return [own.where((own > 0) | target["complete"], IGNORE) for own, target in pairs], boxes

    def compute_loss(self, *outputs: Any) -> Any:
        """Without any anchor to learn from, torchvision's means are NaN."""
        return [loss.nan_to_num() for loss in super().compute_loss(*outputs)]


class FasterRcnn(nn.Module):
    def __init__(self, trunk: str, classes: int, anchor_sizes: Sequence[int], pretrained: bool) -> None:
        super().__init__()
        self.trunk = Backbone(trunk, pretrained)
        self._pretrained = pretrained
        # A narrow map keeps the first dense layer at 13 million weights whatever the backbone.
        self.neck = nn.Sequential(
            nn.Conv2d(self.trunk.channels, _WIDTH, 1, bias=False), nn.BatchNorm2d(_WIDTH), nn.ReLU()
        )
        no_backbone = nn.Identity()
        no_backbone.out_channels = _WIDTH  # type: ignore[assignment]
        parts = FasterRCNN(
            no_backbone,
            classes + 1,
            rpn_anchor_generator=AnchorGenerator((tuple(anchor_sizes),), ((0.5, 1.0, 2.0),)),
            box_roi_pool=_RoiPool(["0"], 7, 0),
            rpn_pre_nms_top_n_train=_CANDIDATES,
            rpn_post_nms_top_n_train=_PROPOSALS,
            box_batch_size_per_image=64,
        )
        self.rpn, self.heads = parts.rpn, parts.roi_heads
        self.rpn.__class__ = _Rpn

    def train(self, mode: bool = True) -> "FasterRcnn":
        """Batches are too small to estimate batch norm's statistics anew."""
        super().train(mode)
        self.trunk.train(mode and not self._pretrained)
        return self

    def forward(self, pictures: Tensor) -> tuple[Tensor, ...]:
        """For one picture: corners (1, K, 4), scores (1, K, classes), and the first maps of the tapped layers."""
        maps = self.trunk(pictures)
        return *self.detect(maps[-1]), *(each[:, :_SHOWN_MAPS] for each in maps)

    def detect(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """Before suppression. Each proposal gives the box of its likeliest class."""
        maps = self.neck(features)
        proposals = [self._propose(maps, _images(maps))]
        logits, offsets = self._classify(maps, proposals)
        scores = logits.softmax(-1)[:, 1:]
        corners = self.heads.box_coder.decode_single(offsets, proposals[0]).reshape(-1, logits.shape[1], 4)[:, 1:]
        return corners.gather(1, scores.argmax(1)[:, None, None].expand(-1, 1, 4))[:, 0][None], scores[None]

    def rpn_loss(self, maps: Tensor, corners: Tensor, labels: Tensor, known: Tensor) -> tuple[list[Tensor], Tensor]:
        """Proposals and the RPN's loss, for the neck's `maps` and targets as `anchors.py` describes them."""
        targets = _targets(corners, labels, known)
        with torch.autocast(maps.device.type, enabled=False):
            proposals, losses = self.rpn(_images(maps), {"0": maps.float()}, targets)
        return proposals, losses["loss_objectness"] + _REGRESSION_WEIGHT * losses["loss_rpn_box_reg"]

    def detector_loss(
        self, maps: Tensor, proposals: list[Tensor], corners: Tensor, labels: Tensor, known: Tensor
    ) -> Tensor:
        """Hard negatives join the proposals many times over, so that the sampler takes them."""
        proposals = [
            torch.cat([each[~(overlaps(each, boxes[own == IGNORE]) > 0.5).any(1)], boxes[own == MINED].repeat(16, 1)])
            for each, boxes, own in zip(proposals, corners, labels, strict=True)
        ]
        sampled, _, classes, moves = self.heads.select_training_samples(proposals, _targets(corners, labels, known))
        logits, offsets = self._classify(maps, sampled)
        rows = known.repeat_interleave(torch.tensor(list(map(len, sampled)), device=known.device), 0)
        losses = fastrcnn_loss(open_logits(logits.float(), torch.cat(classes), rows), offsets.float(), classes, moves)
        return torch.stack(losses).sum()

    def _classify(self, maps: Tensor, proposals: list[Tensor]) -> tuple[Tensor, Tensor]:
        logits, offsets = self.heads.box_predictor(
            self.heads.box_head(self.heads.box_roi_pool({"0": maps}, proposals, []))
        )
        return logits, offsets

    def _propose(self, features: Tensor, images: ImageList) -> Tensor:
        """As the RPN does, but always the same number of boxes, so that the graph can be exported."""
        (logits,), (offsets,) = self.rpn.head([features])
        scores, best = logits.permute(0, 2, 3, 1).flatten().sigmoid().topk(min(_CANDIDATES, logits.numel()))
        anchors = self.rpn.anchor_generator(images, [features])[0]
        boxes = self.rpn.box_coder.decode_single(offsets.permute(0, 2, 3, 1).reshape(-1, 4)[best], anchors[best])
        boxes = clip_boxes_to_image(boxes, images.image_sizes[0])
        survives = torch.zeros_like(scores).scatter(0, nms(boxes, scores, self.rpn.nms_thresh), 1.0)
        chosen: Tensor = boxes[(scores + survives).topk(min(_PROPOSALS, len(scores))).indices]
        return chosen


def _images(maps: Tensor) -> ImageList:
    """torchvision finds the anchors' stride by whole division, so it is told a size that divides by 16."""
    count, _, rows, columns = map(int, maps.shape)
    return ImageList(maps.new_empty(count, 0, rows * 16, columns * 16), [(rows * 16, columns * 16)] * count)


def _targets(corners: Tensor, labels: Tensor, known: Tensor) -> list[dict[str, Tensor]]:
    return [
        {"boxes": boxes[own > 0], "labels": own[own > 0], "complete": classes.bool().all()}
        for boxes, own, classes in zip(corners, labels, known, strict=True)
    ]
