"""A DETR from the Hugging Face hub, with its COCO classes merged into Fieldbot's."""

from collections.abc import Sequence
from itertools import compress

import torch
from torch import Tensor, nn
from torchvision.ops import box_convert

from fieldbot_core.errors import InputError
from fieldbot_learn.datasets import ClassMap


class Detr(nn.Module):
    def __init__(self, name: str, classes: Sequence[str], class_map: ClassMap) -> None:
        from transformers import DetrForObjectDetection, logging  # Takes seconds, and few runs need it.

        super().__init__()
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            self.model = DetrForObjectDetection.from_pretrained(name, use_safetensors=True)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot load the DETR {name}: {error}") from error
        labels = self.model.config.id2label or {}
        merge = torch.zeros(self.model.class_labels_classifier.out_features, len(classes))
        for row, label in labels.items():
            merge[int(row)] = torch.tensor([label in (each, *class_map.get(each, ())) for each in classes])
        self._name, self._known = name, list(compress(classes, merge.any(0)))
        self.merge: Tensor
        self.register_buffer("merge", merge)
        self.eval()

    def require(self, classes: Sequence[str]) -> None:
        if unknown := [each for each in classes if each not in self._known]:
            raise InputError(f"{self._name} does not know the class {unknown[0]}")

    def trunk(self) -> nn.Module:
        """The convolutional part, which gives maps down to stride 32."""
        encoder = next(each for each in self.model.modules() if type(each).__name__ == "DetrConvEncoder")
        trunk: nn.Module = encoder.get_submodule("model")
        return trunk

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        found = self.model(pictures)
        height, width = pictures.shape[2:]
        x1, y1, x2, y2 = box_convert(found.pred_boxes.float(), "cxcywh", "xyxy").unbind(-1)
        corners = torch.stack([x1 * width, y1 * height, x2 * width, y2 * height], -1)
        return corners, found.logits.float().softmax(-1) @ self.merge
