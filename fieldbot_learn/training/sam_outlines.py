"""Cuts boxed objects out of photos with Segment Anything: cleaner than `outlines.py`, but slow without a GPU."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
import torch
from rich.progress import track
from torch.nn.functional import interpolate

from fieldbot_core.errors import InputError
from fieldbot_core.values import Floats, Pixels
from fieldbot_learn.datasets import BoxSample
from fieldbot_learn.training.hardware import best_device, half_precision, normalised
from fieldbot_learn.training.parallel import in_threads
from fieldbot_perception.suppression import areas, intersections

_VIEW_PX, _MODEL_PX = 256, 1024
_MIN_PX, _MOST, _BATCH = 44, 2000, 16
"""The smallest box; the most cut-outs of a class; views at a time."""


class SamOutliner:
    def __init__(self, name: str) -> None:
        from transformers import Sam2Model, logging  # Takes seconds, and few runs need it.

        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            self._model: Any = Sam2Model.from_pretrained(name, use_safetensors=True)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot load {name}, which finds outlines: {error}") from error
        self._model.eval().to(best_device())

    def cut_out(self, samples: Sequence[BoxSample], class_id: int) -> list[Pixels]:
        """BGRA sprites of objects that are large, stand apart and lie wholly in their pictures."""
        boxed = [(sample, box) for sample in samples for box in _clear_boxes(sample, class_id)]
        chosen = [boxed[index] for index in np.random.default_rng(0).permutation(len(boxed))[: 2 * _MOST]]
        views = [view for view in in_threads(lambda pair: _view(*pair), chosen) if view][:_MOST]
        sprites = []
        for start in track(range(0, len(views), _BATCH), "Outlining", transient=True):
            pixels, boxes = map(np.stack, zip(*views[start : start + _BATCH], strict=True))
            sprites += list(map(_sprite, pixels, boxes, *self._masks(pixels, boxes)))
        return [sprite for sprite in sprites if sprite is not None]

    def _masks(self, pixels: Pixels, boxes: Floats) -> tuple[Floats, Floats]:
        """Logits at the views' size, and how good the model takes each mask to be."""
        device = best_device()
        pictures = interpolate(normalised(torch.from_numpy(pixels).to(device)), _MODEL_PX, mode="bilinear")
        prompts = torch.from_numpy(boxes * _MODEL_PX / _VIEW_PX).float().to(device)[:, None]
        with torch.no_grad(), half_precision(device, True):
            found = self._model(pixel_values=pictures, input_boxes=prompts, multimask_output=False)
        return found.pred_masks[:, 0, 0].float().cpu().numpy(), found.iou_scores[:, 0, 0].float().cpu().numpy()


def _clear_boxes(sample: BoxSample, class_id: int) -> Floats:
    corners = sample.corners
    covered = intersections(corners, corners).sum(axis=1) / np.maximum(areas(corners), 1) - 1
    return np.asarray(corners[(sample.class_ids == class_id) & (covered < 0.35) & (areas(corners) >= _MIN_PX**2)])


def _view(sample: BoxSample, box: Floats) -> tuple[Pixels, Floats] | None:
    """A square around the box, and the box in it."""
    pixels = sample.read()
    if min(*box[:2], *(pixels.shape[1::-1] - box[2:])) < 2:
        return None
    scale = 0.85 * _VIEW_PX / np.max(box[2:] - box[:2])
    shift = _VIEW_PX / 2 - scale * (box[:2] + box[2:]) / 2
    matrix = np.column_stack([np.eye(2) * scale, shift])
    view = cv2.warpAffine(pixels, matrix, (_VIEW_PX, _VIEW_PX), borderValue=cv2.mean(pixels))
    return view, box * scale + np.tile(shift, 2)


def _sprite(view: Pixels, box: Floats, logits: Floats, quality: float) -> Pixels | None:
    alpha = cv2.medianBlur((logits > 0) * np.uint8(255), 3)
    x, y, width, height = cv2.boundingRect(alpha)
    spans = np.array([width, height]) / (box[2:] - box[:2])
    if quality < 0.75 or (np.abs(spans - 1) > 0.2).any() or alpha.sum() < 0.2 * 255 * width * height:
        return None
    return np.dstack([view, alpha])[y : y + height, x : x + width].copy()
