"""A model's results for picture files."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from rich.progress import track

from fieldbot_core.drawing import draw_boxes, draw_mask
from fieldbot_core.errors import InputError
from fieldbot_core.model_settings import BackendName, DetectorSettings, ModelSettings
from fieldbot_core.pictures import read_picture, write_picture
from fieldbot_core.values import Mask, Picture
from fieldbot_perception.detector import Detector
from fieldbot_perception.segmenter import Segmenter

PREDICTION_FILES = {"road": ("masks", "overlays"), "detector": ("detections.json", "overlays")}
"""By task."""


def check_names(files: Sequence[Path]) -> None:
    stem, count = Counter(file.stem for file in files).most_common(1)[0]
    if count > 1:
        raise InputError(f"{count} pictures are named {stem}, and their results would overwrite each other; rename one")


def predict_masks(model: str, files: Sequence[Path], out: Path, backend: BackendName) -> list[str]:
    """Returns what was wrong with the files that it left out."""
    segmenter = Segmenter(ModelSettings(model=model, backend=backend))
    problems: list[str] = []
    for file, picture in _readable(files, problems):
        road = segmenter.road_pixels(picture).astype(np.uint8) * 255
        write_picture(out / "masks" / f"{file.stem}.png", road)
        draw_mask(picture.pixels, Mask(0, road))
        write_picture(out / "overlays" / f"{file.stem}.jpg", picture.pixels)
    return problems


def predict_boxes(
    model: str, files: Sequence[Path], out: Path, min_score: float | None, backend: BackendName
) -> list[str]:
    detector = Detector(DetectorSettings(model=model, min_score=min_score, backend=backend))
    classes, found = detector.manifest.classes, []
    problems: list[str] = []
    for file, picture in _readable(files, problems):
        boxes = detector.detect(picture)
        found += [
            {
                "file": file.name,
                "label": classes[class_id],
                "score": round(float(score), 4),
                "box": corners.round(1).tolist(),
            }
            for corners, score, class_id in zip(boxes.corners, boxes.scores, boxes.class_ids, strict=True)
        ]
        draw_boxes(picture.pixels, boxes, classes)
        write_picture(out / "overlays" / f"{file.stem}.jpg", picture.pixels)
    (out / "detections.json").write_text(json.dumps(found, indent=1) + "\n")
    return problems


def _readable(files: Sequence[Path], problems: list[str]) -> Iterator[tuple[Path, Picture]]:
    for file in track(files, "Predicting", transient=True):
        try:
            yield file, Picture(0, read_picture(file))
        except InputError as error:
            problems.append(str(error))
