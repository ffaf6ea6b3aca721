"""Targets and loss of the small detector: cells near an object's centre learn its box and how good that box is."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits
from torchvision.ops import generalized_box_iou_loss

from fieldbot_core.values import Floats
from fieldbot_learn.datasets import IGNORED
from fieldbot_learn.networks.small_detector import STRIDE, cell_corners
from fieldbot_perception.suppression import areas


def cell_targets(corners: Floats, class_ids: Floats, classes: int, side: int) -> tuple[Floats, Floats, Floats]:
    """For each cell: closeness to a centre by class, its weight in the loss, and the box it belongs to."""
    cells = side // STRIDE
    x, y = np.meshgrid(*[(np.arange(cells) + 0.5) * STRIDE] * 2)
    closeness = np.zeros((classes, cells, cells), np.float32)
    weights = np.ones((1, cells, cells), np.float32)
    boxes = np.zeros((4, cells, cells), np.float32)
    for x1, y1, x2, y2 in corners[class_ids == IGNORED] + np.array([-1, -1, 1, 1]) * STRIDE / 2:
        weights[:, (x >= x1) & (x <= x2) & (y >= y1) & (y <= y2)] = 0
    for index in np.argsort(-areas(corners)):  # Small objects win the cells that they share.
        if class_ids[index] == IGNORED:
            continue
        x1, y1, x2, y2 = corners[index]
        spread_x, spread_y = max((x2 - x1) / 5, 3.5), max((y2 - y1) / 5, 3.5)
        bell = np.exp(-(((x - (x1 + x2) / 2) / spread_x) ** 2 + ((y - (y1 + y2) / 2) / spread_y) ** 2) / 2)
        own = bell > 0.25 * bell.max()
        closeness[:, own] = 0
        closeness[class_ids[index], own] = np.sqrt(bell[own] / bell.max())
        weights[:, own] = min(2.0, (12 / own.sum()) ** 0.6)
        boxes[:, own] = corners[index][:, None]
    return closeness, weights, boxes


def small_detector_loss(
    logits: Tensor, sides: Tensor, closeness: Tensor, weights: Tensor, boxes: Tensor, known: Tensor
) -> Tensor:
    """Quality focal loss on the scores, plus GIoU on the boxes. A class that is not `known` has no background."""
    pull = closeness.amax(1) * weights[:, 0]
    own = pull > 0
    misfit = generalized_box_iou_loss(cell_corners(sides).permute(0, 2, 3, 1)[own], boxes.permute(0, 2, 3, 1)[own])
    quality = torch.zeros_like(pull)
    quality[own] = (1 - misfit.detach()).clamp(min=0.1).sqrt()
    target = closeness * quality[:, None]
    weights = weights * torch.maximum(known[..., None, None], closeness.sign())
    focal = (
        binary_cross_entropy_with_logits(logits, target, weights, reduction="none") * (logits.sigmoid() - target) ** 2
    )
    loss: Tensor = (2 * focal.sum() + (misfit * pull[own]).sum()) / pull.sum().clamp(min=10)
    return loss
