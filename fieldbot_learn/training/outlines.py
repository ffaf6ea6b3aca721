"""Cuts objects out of photos that have only boxes.

A linear probe on DINOv2's patches learns what lies inside the boxes and not around them; GrabCut then settles the edge.
"""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from rich.progress import track
from torch import Tensor

from fieldbot_core.errors import InputError
from fieldbot_core.values import Floats, Pixels
from fieldbot_learn.datasets import BoxSample
from fieldbot_learn.training.hardware import half_precision
from fieldbot_perception.bundle import Normalisation
from fieldbot_perception.suppression import areas, intersections

MODEL = "facebook/dinov2-small"
_PATCH, _PATCHES, _MARGIN = 14, 240, 2
"""Pixels a patch, patches a box, and patches around it."""
_MIN_PX = 40


def cut_out(samples: Sequence[BoxSample], class_id: int, whole: bool = False) -> list[Pixels]:
    """BGRA sprites of the objects that are large, stand apart, and get a mask that spans their box.

    With `whole`, those that the picture's edge cuts are left out.
    """
    from transformers import AutoModel, logging  # Takes seconds, and few runs need it.

    views = [view for sample in samples for view in _views(sample, class_id, whole)]
    if not views:
        return []
    logging.disable_progress_bar()
    try:
        model = AutoModel.from_pretrained(MODEL, use_safetensors=True).eval()
    except OSError as error:
        raise InputError(f"cannot load {MODEL}, which finds outlines: {error}") from error
    with torch.no_grad(), half_precision(torch.device("cpu"), True):
        features = [
            model(torch.from_numpy(Normalisation().apply(view))[None]).last_hidden_state[0, 1:].float()
            for view, _ in track(views, "Outlining", transient=True)
        ]
    chances = _probe(features, [torch.from_numpy(prior.ravel()) for _, prior in views])
    sprites = [
        _sprite(view, chance.numpy().reshape(prior.shape)) for (view, prior), chance in zip(views, chances, strict=True)
    ]
    return [sprite for sprite in sprites if sprite is not None]


def _views(sample: BoxSample, class_id: int, whole: bool) -> list[tuple[Pixels, Floats]]:
    """Each box with its surroundings, and for each patch: 1 in the box, 0 in none, NaN in another."""
    covered = intersections(sample.corners, sample.corners).sum(axis=1) / areas(sample.corners) - 1
    sides = sample.corners[:, 2:] - sample.corners[:, :2]
    chosen = np.flatnonzero((sample.class_ids == class_id) & (covered < 0.35) & (areas(sample.corners) >= _MIN_PX**2))
    pixels, views = sample.read(), []
    gaps = np.hstack([sample.corners[:, :2], pixels.shape[1::-1] - sample.corners[:, 2:]])
    inside = np.asarray(gaps.min(axis=1, initial=np.inf) > 3)
    for index in chosen[inside[chosen] | (not whole)]:
        grid = np.maximum(np.round(sides[index] * np.sqrt(_PATCHES / sides[index].prod())), 4).astype(int)
        scale = grid * _PATCH / sides[index]
        shift = _MARGIN * _PATCH - sample.corners[index, :2] * scale
        size = ((grid + 2 * _MARGIN) * _PATCH).tolist()
        view = cv2.warpAffine(pixels, np.column_stack([np.diag(scale), shift]), size, borderValue=cv2.mean(pixels))
        prior = np.zeros(grid[::-1] + 2 * _MARGIN, np.float32)
        for x1, y1, x2, y2 in np.maximum((sample.corners * np.tile(scale, 2) + np.tile(shift, 2)) / _PATCH, 0).round():
            prior[int(y1) : int(y2), int(x1) : int(x2)] = np.nan
        prior[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN] = 1
        views.append((view, prior))
    return views


def _probe(features: list[Tensor], priors: list[Tensor]) -> tuple[Tensor, ...]:
    """Ridge regression. Each round takes the patches in a box that look like its surroundings for background."""
    prior = torch.cat(priors)
    inputs = torch.nn.functional.pad(torch.nn.functional.normalize(torch.cat(features)), (0, 1), value=1.0)
    known, target = ~prior.isnan(), prior
    gram = inputs[known].T @ inputs[known] + 1e-4 * known.sum() * torch.eye(inputs.shape[1])
    for _ in range(3):
        chance = inputs @ torch.linalg.solve(gram, inputs[known].T @ target[known])
        target = prior * (chance > 0.7)
    return tuple(chance.split([len(each) for each in priors]))


def _sprite(view: Pixels, chance: Floats) -> Pixels | None:
    margin = _MARGIN * _PATCH
    chance = cv2.resize(chance, view.shape[1::-1], interpolation=cv2.INTER_CUBIC)[margin:-margin, margin:-margin]
    kinds = np.array([cv2.GC_BGD, cv2.GC_PR_BGD, cv2.GC_PR_FGD, cv2.GC_FGD], np.uint8)
    mask, box = kinds[np.digitize(chance, (0.3, 0.55, 0.85))], view[margin:-margin, margin:-margin].copy()
    if 0.02 < (mask % 2).mean() < 0.98:
        cv2.setRNGSeed(0)
        cv2.grabCut(box, mask, (0, 0, 0, 0), np.zeros((1, 65)), np.zeros((1, 65)), 1, cv2.GC_INIT_WITH_MASK)
    alpha = cv2.medianBlur(mask % 2 * 255, 5)
    x, y, width, height = cv2.boundingRect(alpha)
    if width < 0.7 * box.shape[1] or height < 0.85 * box.shape[0] or alpha.mean() < 0.25 * 255:
        return None
    return np.dstack([box, alpha])[y : y + height, x : x + width].copy()
