"""Anchor boxes and their loss, for the detectors that have them.

In training, labels count from 1; 0 pads the rows, IGNORE marks an object to ignore and MINED a hard negative.
`known` says for each picture which classes it has labels for.
"""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, smooth_l1_loss
from torchvision.ops import box_area, box_convert, box_iou

IGNORE, MINED = -1, -2
_SPREAD = (0.1, 0.2)
"""Of an offset's centre and size."""
_NEAR_MISS, _FEWEST, _MOST = 0.35, 4, 12
Matcher = Callable[[Tensor, Tensor, Tensor], tuple[Tensor, Tensor]]


def grid_anchors(cells: int, side_px: int, shapes: Sequence[tuple[float, float]]) -> Tensor:
    """Corners for a square map, row by row, with each width and height at each position."""
    steps = (torch.arange(cells) + 0.5) * side_px / cells
    centres = torch.cartesian_prod(steps, steps).flip(1)[:, None]
    half = torch.tensor(shapes) / 2
    return torch.cat([centres - half, centres + half], -1).flatten(0, 1)


def by_anchor(outputs: Tensor, values: int) -> Tensor:
    """A head's map (N, k·values, H, W) as (N, anchors, values)."""
    return outputs.permute(0, 2, 3, 1).reshape(len(outputs), -1, values).float()


def decode(offsets: Tensor, anchors: Tensor) -> Tensor:
    centres, sizes = box_convert(anchors, "xyxy", "cxcywh").split(2, -1)
    centres = centres + offsets[..., :2] * _SPREAD[0] * sizes
    half = (offsets[..., 2:] * _SPREAD[1]).clamp(max=4).exp() * sizes / 2
    return torch.cat([centres - half, centres + half], -1)


def overlaps(boxes: Tensor, regions: Tensor) -> Tensor:
    """For each pair, the share of the box that the region covers."""
    low, high = torch.max(boxes[:, None, :2], regions[:, :2]), torch.min(boxes[:, None, 2:], regions[:, 2:])
    shares: Tensor = (high - low).clamp(min=0).prod(-1) / box_area(boxes)[:, None].clamp(min=1e-6)
    return shares


def open_logits(logits: Tensor, labels: Tensor, known: Tensor) -> Tensor:
    """Where the label is background, a class that the picture has no labels for is as right an answer."""
    unknown = torch.nn.functional.pad(~known.bool(), (1, 0)) & (labels == 0)[:, None]
    pooled = torch.logaddexp(logits[:, :1], logits.masked_fill(~unknown, -1e4).logsumexp(1, keepdim=True))
    return torch.cat([pooled, logits.masked_fill(unknown, -1e4)[:, 1:]], 1)


def match(boxes: Tensor, corners: Tensor, labels: Tensor, each_its_best: bool = True) -> tuple[Tensor, Tensor]:
    """Each box's label, and its true box. With `each_its_best`, no object goes without a box."""
    true, classes = corners[labels > 0], labels[labels > 0]
    matched = torch.where((overlaps(boxes, corners[labels == IGNORE]) > 0.5).any(1), IGNORE, 0)
    if not len(true):
        return matched, boxes
    overlap = box_iou(boxes, true)
    best, index = overlap.max(1)
    if each_its_best:
        best[overlap.argmax(0)], index[overlap.argmax(0)] = 1.0, torch.arange(len(true), device=index.device)
    return torch.where(best >= 0.5, classes[index], matched), true[index]


def match_evenly(anchors: Tensor, corners: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    """As `match`, for a fine grid with anchors of all sizes.

    There a large object has hundreds of anchors and a small one has one, and the hardest background is all near
    misses. So near misses are ignored, and each object gets its best few anchors and a draw of its others.
    """
    matched, boxes = match(anchors, corners, labels, each_its_best=False)
    true, classes = corners[labels > 0], labels[labels > 0]
    if not len(true):
        return matched, boxes
    overlap = box_iou(anchors, true)
    best, index = overlap.max(1)
    own = overlap * (index[:, None] == torch.arange(len(true), device=index.device))
    fitting = own >= own.topk(_FEWEST, 0).values[-1].clamp(0.05, 0.5)
    chosen = torch.zeros_like(fitting).scatter(0, (torch.rand_like(own) + fitting).topk(_MOST, 0).indices, True)
    return torch.where((chosen & fitting).any(1), classes[index], matched.masked_fill(best > _NEAR_MISS, IGNORE)), boxes


def anchor_loss(logits: Tensor, offsets: Tensor, anchors: Tensor, *targets: Tensor, matcher: Matcher = match) -> Tensor:
    """Cross-entropy with the three hardest background anchors for each foreground one, and smooth L1 on those."""
    total, count = logits.new_zeros(()), 0
    for scores, moves, corners, labels, known in zip(logits, offsets, *targets, strict=True):
        matched, true = matcher(anchors, corners, labels)
        entropy = cross_entropy(open_logits(scores, matched, known), matched, ignore_index=IGNORE, reduction="none")
        own = matched > 0
        count += (found := int(own.sum()))
        hardest = (entropy * ~own).topk(min(max(3 * found, 8), len(anchors))).values
        misfit = smooth_l1_loss(moves[own], _encode(true[own], anchors[own]), reduction="sum")
        total = total + entropy[own].sum() + hardest.sum() + misfit
    return total / max(count, len(logits))


def _encode(true: Tensor, anchors: Tensor) -> Tensor:
    wanted, given = (box_convert(boxes, "xyxy", "cxcywh") for boxes in (true, anchors))
    moved, grown = (wanted[:, :2] - given[:, :2]) / given[:, 2:], (wanted[:, 2:] / given[:, 2:]).log()
    return torch.cat([moved / _SPREAD[0], grown / _SPREAD[1]], 1)
