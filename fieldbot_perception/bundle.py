"""A model as it is shipped: a folder with `model.onnx` and `manifest.yaml`."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import cv2
import numpy as np
from pydantic import Field, PositiveFloat

from fieldbot_core.errors import InputError
from fieldbot_core.schema import Section, read_tree, validate
from fieldbot_core.values import Floats, Pixels

FORMAT_VERSION = 1
SHIPPED = Path(__file__).parent / "weights"
MODEL_FILE, MANIFEST_FILE = "model.onnx", "manifest.yaml"
Task = Literal["road", "detector"]


class Provenance(Section):
    name: str
    kind: str
    count: int
    licence: str


class Normalisation(Section):
    """Of RGB values from 0 to 1. The defaults are ImageNet's."""

    mean: tuple[float, float, float] = (0.485, 0.456, 0.406)
    std: tuple[PositiveFloat, PositiveFloat, PositiveFloat] = (0.229, 0.224, 0.225)

    def apply(self, bgr: Pixels) -> Floats:
        """A network's input: RGB, channels first."""
        planes = cv2.dnn.blobFromImage(bgr, 1 / 255, swapRB=True)[0]
        planes -= np.array(self.mean, np.float32)[:, None, None]
        planes /= np.array(self.std, np.float32)[:, None, None]
        return np.asarray(planes)


class Thresholds(Section):
    score: float = Field(default=0.5, ge=0, le=1)
    keep_iou: float = Field(default=0.5, ge=0, le=1)
    drop_iou: float = Field(default=0.5, ge=0, le=1)


class Manifest(Section):
    format_version: int = FORMAT_VERSION
    task: Task
    network: str
    classes: list[str] = Field(min_length=1)
    input_size: tuple[int, int]
    """Width and height."""
    keeps_aspect: bool = False
    """Pictures are fitted inside `input_size`, to multiples of 32; otherwise they are stretched to it."""
    normalisation: Normalisation = Normalisation()
    thresholds: Thresholds = Thresholds()
    sha256: str
    scores: dict[str, dict[str, float]] = Field(default_factory=dict)
    pretrained: str | None = None
    training_data: list[Provenance] = Field(default_factory=list)


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: Manifest
    model: bytes


def shipped_names() -> list[str]:
    return sorted(manifest.parent.name for manifest in SHIPPED.glob(f"*/{MANIFEST_FILE}"))


def load_bundle(model: str | Path, task: Task | None = None) -> Bundle:
    """`model` is a shipped model's name or a bundle's folder."""
    folder = SHIPPED / model if model in shipped_names() else Path(model).expanduser()
    if not (folder / MANIFEST_FILE).is_file() or not (folder / MODEL_FILE).is_file():
        raise InputError(
            f"{model} is neither a shipped model ({', '.join(shipped_names())}) "
            f"nor a folder with {MODEL_FILE} and {MANIFEST_FILE}"
        )
    tree = read_tree(folder / MANIFEST_FILE)
    if (version := tree.get("format_version")) != FORMAT_VERSION:
        raise InputError(f"{folder} has bundle format {version}; this release reads format {FORMAT_VERSION}")
    manifest = validate(Manifest, tree, folder / MANIFEST_FILE)
    if task and manifest.task != task:
        raise InputError(f"{model} is a {manifest.task} model, but a {task} model is needed here")
    content = (folder / MODEL_FILE).read_bytes()
    if hashlib.sha256(content).hexdigest() != manifest.sha256:
        raise InputError(f"{folder / MODEL_FILE} does not match the manifest's checksum; copy the bundle again")
    return Bundle(folder, manifest, content)
