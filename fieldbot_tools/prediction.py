"""A model's results for picture files."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import numpy as np
from rich.progress import track

from fieldbot_core.drawing import draw_boxes, draw_road
from fieldbot_core.errors import InputError
from fieldbot_core.model_settings import BackendName, DetectorSettings, ModelSettings
from fieldbot_core.pictures import read_picture, write_picture
from fieldbot_core.values import Picture
from fieldbot_perception.detector import Detector
from fieldbot_perception.segmenter import Segmenter
from fieldbot_tools.threads import mapped, one_for_each_thread

PREDICTION_FILES = {"road": ("masks", "overlays"), "detector": ("detections.json", "overlays")}
"""By task."""
_FOR_MASKS = 19, 8
"""No PNG filter, which is quicker and smaller for plain areas. OpenCV 4.11 has no names for these, and ignores them."""
_FOR_OVERLAYS = cv2.IMWRITE_JPEG_QUALITY, 85
_Entry = dict[str, object]


def check_names(files: Sequence[Path]) -> None:
    stem, count = Counter(file.stem for file in files).most_common(1)[0]
    if count > 1:
        raise InputError(f"{count} pictures are named {stem}, and their results would overwrite each other; rename one")


def predict_masks(model: str, files: Sequence[Path], out: Path, backend: BackendName) -> list[str]:
    """Returns what was wrong with the files that it left out."""
    segmenter = Segmenter(ModelSettings(model=model, backend=backend))

    def predict(file: Path, picture: Picture) -> list[_Entry]:
        is_road = segmenter.road_pixels(picture)
        write_picture(out / "masks" / f"{file.stem}.png", is_road.view(np.uint8) * np.uint8(255), _FOR_MASKS)
        draw_road(picture.pixels, is_road)
        return []

    return _predict_each(predict, files, out)[1]


def predict_boxes(
    model: str, files: Sequence[Path], out: Path, min_score: float | None, backend: BackendName
) -> list[str]:
    settings = DetectorSettings(model=model, min_score=min_score, backend=backend)
    detector = one_for_each_thread(lambda: Detector(settings))

    def predict(file: Path, picture: Picture) -> list[_Entry]:
        boxes, classes = detector().detect(picture), detector().manifest.classes
        draw_boxes(picture.pixels, boxes, classes)
        return [
            {
                "file": file.name,
                "label": classes[class_id],
                "score": round(float(score), 4),
                "box": corners.round(1).tolist(),
            }
            for corners, score, class_id in zip(boxes.corners, boxes.scores, boxes.class_ids, strict=True)
        ]

    found, problems = _predict_each(predict, files, out)
    (out / "detections.json").write_text(json.dumps(found, indent=1) + "\n")
    return problems


def _predict_each(
    predict: Callable[[Path, Picture], list[_Entry]], files: Sequence[Path], out: Path
) -> tuple[list[_Entry], list[str]]:
    """`predict` draws on the picture, which becomes the overlay. Returns the entries, and the files' problems."""

    def work(file: Path) -> list[_Entry] | str:
        try:
            picture = Picture(0, read_picture(file))
        except InputError as error:
            return str(error)
        entries = predict(file, picture)
        write_picture(out / "overlays" / f"{file.stem}.jpg", picture.pixels, _FOR_OVERLAYS)
        return entries

    with mapped(work, files) as coming:
        results = list(track(coming, "Predicting", len(files), transient=True))
    entries = [entry for result in results if isinstance(result, list) for entry in result]
    return entries, [result for result in results if isinstance(result, str)]
