"""Faster R-CNN as Zhang et al. use it, from torchvision's parts: one feature map, RoI pooling, two dense layers."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torchvision.models.detection import FasterRCNN
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.models.detection.image_list import ImageList
from torchvision.ops import MultiScaleRoIAlign, box_area, clip_boxes_to_image, nms, roi_pool

from fieldbot_perception.models.backbones import Backbone

_WIDTH = 256
_CANDIDATES, _PROPOSALS = 1000, 300
_SHOWN_MAPS = 36


class _RoiPool(MultiScaleRoIAlign):  # type: ignore[misc]
    """Max pooling, under the type that FasterRCNN insists on."""

    def forward(self, maps: dict[str, Tensor], boxes: list[Tensor], sizes: list[tuple[int, int]]) -> Tensor:
        with torch.autocast(maps["0"].device.type, enabled=False):
            pooled: Tensor = roi_pool(maps["0"].float(), [each.float() for each in boxes], 7, 1 / 16)
        return pooled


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
        maps, images = self._prepare(features)
        proposals = [self._propose(maps["0"], images)]
        logits, offsets = self.heads.box_predictor(
            self.heads.box_head(self.heads.box_roi_pool(maps, proposals, images.image_sizes))
        )
        scores = logits.softmax(-1)[:, 1:]
        corners = self.heads.box_coder.decode_single(offsets, proposals[0]).reshape(-1, logits.shape[1], 4)[:, 1:]
        return corners.gather(1, scores.argmax(1)[:, None, None].expand(-1, 1, 4))[:, 0][None], scores[None]

    def loss(self, features: Tensor, corners: Tensor, labels: Tensor) -> Tensor:
        """The joint loss. Labels count from 1; 0 pads the rows, and −1 marks an object to ignore."""
        maps, images = self._prepare(features)
        targets = [
            {"boxes": boxes[own > 0], "labels": own[own > 0]} for boxes, own in zip(corners, labels, strict=True)
        ]
        with torch.autocast(features.device.type, enabled=False):
            proposals, rpn_losses = self.rpn(images, {"0": maps["0"].float()}, targets)
        proposals = [
            each[~_inside(each, boxes[own < 0])] for each, boxes, own in zip(proposals, corners, labels, strict=True)
        ]
        _, head_losses = self.heads(maps, proposals, images.image_sizes, targets)
        return torch.stack([loss.float() for loss in (rpn_losses | head_losses).values()]).sum()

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

    def _prepare(self, features: Tensor) -> tuple[dict[str, Tensor], ImageList]:
        """torchvision finds the anchors' stride by whole division, so it is told a size that divides by 16."""
        count, _, rows, columns = map(int, features.shape)
        return {"0": self.neck(features)}, ImageList(
            features.new_empty(count, 0, rows * 16, columns * 16), [(rows * 16, columns * 16)] * count
        )


def _inside(boxes: Tensor, regions: Tensor) -> Tensor:
    low, high = torch.max(boxes[:, None, :2], regions[:, :2]), torch.min(boxes[:, None, 2:], regions[:, 2:])
    inside: Tensor = ((high - low).clamp(min=0).prod(-1) > 0.5 * box_area(boxes)[:, None]).any(1)
    return inside
