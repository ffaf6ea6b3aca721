"""A model as it is shipped: a folder with `model.onnx`, `manifest.yaml` and perhaps an eight-bit copy."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal

import cv2
import numpy as np
from pydantic import Field, PositiveFloat

from fieldbot_core.errors import InputError
from fieldbot_core.schema import Section, parse_tree, read_text, validate, write_tree
from fieldbot_core.values import Floats, Pixels

FORMAT_VERSION = 1
SHIPPED = Path(__file__).parent / "weights"
MODEL_FILE, INT8_FILE, MANIFEST_FILE = "model.onnx", "model-int8.onnx", "manifest.yaml"
Task = Literal["road", "detector"]


class Provenance(Section):
    name: str
    kind: str
    count: int
    licence: str


class Parent(Section):
    name: str
    sha256: str


class Origin(Section):
    """The training run that made a bundle."""

    recipe: str | None = None
    changed: list[str] = Field(default=[], description="The recipe's keys that the command line changed.")
    seed: int
    commit: str | None = None
    parent: Parent | None = Field(default=None, description="The bundle that the run started from.")


class Normalisation(Section):
    """Of RGB values from 0 to 1. The defaults are ImageNet's."""

    mean: tuple[float, float, float] = (0.485, 0.456, 0.406)
    std: tuple[PositiveFloat, PositiveFloat, PositiveFloat] = (0.229, 0.224, 0.225)

    def apply(self, bgr: Pixels) -> Floats:
        """A network's input: RGB, channels first."""
        planes = np.empty((3, *bgr.shape[:2]), np.float32)
        for plane, channel, mean, std in zip(planes, cv2.split(bgr)[::-1], self.mean, self.std, strict=True):
            cv2.addWeighted(channel, 1 / (255 * std), channel, 0, -mean / std, plane, cv2.CV_32F)
        return planes


class Thresholds(Section):
    score: float = Field(default=0.5, ge=0, le=1)
    keep_iou: float = Field(default=0.5, ge=0, le=1)
    drop_iou: float = Field(default=0.5, ge=0, le=1)


class Identity(Section):
    """What a recipe and its bundle share."""

    task: Task
    network: str
    classes: list[str] = Field(default=["road"], min_length=1)
    class_map: dict[str, list[str]] = Field(
        default={}, description="For a class, `ignore` or `background`: the labels that count as it, besides its name."
    )
    input_size: tuple[int, int] = Field(description="Width and height.")
    any_way_up: bool = Field(default=False, description="Detectors: turn the pictures, as for a downward camera.")
    thresholds: Thresholds = Thresholds()


class Architecture(Section):
    light_decoder: bool = Field(default=False, description="For the UNets.")
    trunk: str | None = Field(
        default=None,
        description="A timm model for `small` and `hrnet`; one of the paper's seven for `faster-rcnn`; vgg16 for `fcn`",
    )
    without: list[str] = Field(
        default=[], description="To test a paper's claim: local_heads or fusion for `hrnet`, and bdm for `ddb`."
    )
    anchor_sizes: list[int] = Field(
        default=[32, 64, 128, 256, 512], min_length=1, description="For `faster-rcnn`, each in three ratios."
    )


class Manifest(Identity):
    format_version: int = FORMAT_VERSION
    architecture: Architecture | None = None
    """Only where Fieldbot can build the network."""
    keeps_aspect: bool = False
    """Pictures are fitted inside `input_size`, to multiples of 32; otherwise they are stretched to it."""
    padded: bool = False
    """Pictures are fitted inside `input_size` and padded to it with grey, as YOLO models expect."""
    normalisation: Normalisation = Normalisation()
    sha256: str
    int8_sha256: str | None = None
    scores: dict[str, dict[str, float]] = Field(default_factory=dict)
    origin: Origin | None = None
    pretrained: str | None = None
    training_data: list[Provenance] = Field(default_factory=list)


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: Manifest
    model: bytes
    int8: bytes | None = None
    """An eight-bit copy, which a CPU backend may run in place of the model."""


_manifest_tree = lru_cache(maxsize=8)(parse_tree)
"""Parsing takes some 30 ms, and each camera's stage loads its bundle."""


def shipped_names() -> list[str]:
    return sorted(manifest.parent.name for manifest in SHIPPED.glob(f"*/{MANIFEST_FILE}"))


def is_bundle(model: str | Path) -> bool:
    return _holds_bundle(_folder(model))


def _holds_bundle(folder: Path) -> bool:
    return all((folder / name).is_file() for name in (MANIFEST_FILE, MODEL_FILE))


def load_bundle(model: str | Path, task: Task | None = None) -> Bundle:
    """`model` is a shipped model's name or a bundle's folder."""
    folder = _folder(model)
    if not _holds_bundle(folder):
        raise InputError(
            f"{model} is neither a shipped model ({', '.join(shipped_names())}) "
            f"nor a folder with {MODEL_FILE} and {MANIFEST_FILE}"
        )
    tree = _manifest_tree(read_text(folder / MANIFEST_FILE), folder / MANIFEST_FILE)
    if (version := tree.get("format_version")) != FORMAT_VERSION:
        raise InputError(f"{folder} has bundle format {version}; this release reads format {FORMAT_VERSION}")
    manifest = validate(Manifest, tree, folder / MANIFEST_FILE)
    if task and manifest.task != task:
        raise InputError(f"{model} is a {manifest.task} model, but a {task} model is needed here")
    int8 = _checked(folder / INT8_FILE, manifest.int8_sha256) if manifest.int8_sha256 else None
    return Bundle(folder, manifest, _checked(folder / MODEL_FILE, manifest.sha256), int8)


def _folder(model: str | Path) -> Path:
    return SHIPPED / model if model in shipped_names() else Path(model).expanduser()


def _checked(file: Path, sha256: str) -> bytes:
    if not file.is_file():
        raise InputError(f"{file} is missing; copy the whole bundle again")
    content = file.read_bytes()
    if hashlib.sha256(content).hexdigest() != sha256:
        raise InputError(f"{file} does not match the manifest's checksum; copy the bundle again")
    return content


def write_bundle(model: bytes, manifest: Manifest, folder: Path, int8: bytes | None = None) -> None:
    """Puts the checksums in."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MODEL_FILE).write_bytes(model)
    tree = manifest.model_dump(mode="json", exclude={"int8_sha256"}) | {"sha256": hashlib.sha256(model).hexdigest()}
    if int8:
        (folder / INT8_FILE).write_bytes(int8)
        tree["int8_sha256"] = hashlib.sha256(int8).hexdigest()
    write_tree({"format_version": manifest.format_version} | tree, folder / MANIFEST_FILE)
