"""Makes a bundle of a DETR, for a computer with more than one small core."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from fieldbot_learn.datasets import ClassMap
from fieldbot_learn.networks.detr import Detr
from fieldbot_learn.training.export import export_network
from fieldbot_perception.bundle import Manifest, Thresholds


def import_detr(name: str, classes: Sequence[str], class_map: ClassMap, folder: Path) -> None:
    manifest = Manifest(
        task="detector",
        network="detr",
        classes=list(classes),
        class_map={key: list(labels) for key, labels in class_map.items()},
        input_size=(800, 800),
        keeps_aspect=True,
        thresholds=Thresholds(score=0.7, keep_iou=0.7, drop_iou=0.7),
        sha256="",
        pretrained=Path(name).name if Path(name).exists() else name,
    )
    planes = np.random.default_rng(0).standard_normal((3, 160, 224), np.float32)
    network = Detr(name, classes, class_map)
    network.require(classes)
    export_network(network, planes, ("corners", "scores"), manifest, folder)
