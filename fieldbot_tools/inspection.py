"""Says what a file or folder is, as Fieldbot reads it."""

import io
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

from fieldbot_core.calibration import read_calibrations
from fieldbot_core.errors import InputError
from fieldbot_core.pictures import picture_header
from fieldbot_core.schema import read_text
from fieldbot_core.settings import Settings
from fieldbot_learn.datasets import is_mask_folder, read_mask_set
from fieldbot_learn.labels.annotation import objects
from fieldbot_learn.labels.files import MAX_LABEL_BYTES
from fieldbot_learn.labels.recognition import NoLabelsError, read_label_set
from fieldbot_machine.ros.names import COMPRESSED, IMAGE
from fieldbot_perception.bundle import MANIFEST_FILE, load_bundle, shipped_names
from fieldbot_tools.recordings.bag_files import BagFiles, is_bag
from fieldbot_tools.recordings.opening import open_cameras, spread_pictures

_TEXTS = (".yaml", ".yml", ".xml", ".json")


def inspect(path: Path) -> dict[str, Any]:
    """A folder that holds just one bag or one calibration stands for it."""
    if (path / MANIFEST_FILE).is_file() or (str(path) in shipped_names() and not path.exists()):
        return {"kind": "bundle"} | load_bundle(str(path)).manifest.model_dump(mode="json")
    file = Path(str(path).partition("#cam")[0])
    if not file.exists():
        raise InputError(f"{path} does not exist")
    if file.is_file() and file.suffix.lower() in _TEXTS and not _is_labels(file):
        return _calibration(path)
    if is_bag(path):
        return _bag(path)
    if masks := [
        folder for folder in (path, *(path / part for part in ("train", "val", "test"))) if is_mask_folder(folder)
    ]:
        count = sum(len(read_mask_set(folder)) for folder in masks)
        return {"kind": "data set", "format": "masks", "images": count, "boxes_per_class": {}}
    if path.is_file() and path.suffix.lower() not in _TEXTS:
        return _footage(path)
    try:
        return _data_set(path)
    except NoLabelsError:
        if path.is_file():
            raise
    inner = [each for each in path.iterdir() if each.suffix.lower() in _TEXTS[:3] or (each.is_dir() and is_bag(each))]
    return inspect(inner[0]) if len(inner) == 1 else _footage(path)


def _is_labels(file: Path) -> bool:
    text = read_text(file, MAX_LABEL_BYTES)
    return any(word in text for word in ("names:", '"annotations"', '"shapes"', "<annotation"))


def _data_set(path: Path) -> dict[str, Any]:
    labels = read_label_set(path)
    counts = Counter(shape.label for annotation in labels.annotations for shape in annotation.shapes)
    return {
        "kind": "data set",
        "format": labels.format,
        "images": len(labels.annotations),
        "boxes": counts.total(),
        "boxes_per_class": dict(sorted(counts.items())),
        "objects": sum(len(objects(annotation.shapes)) for annotation in labels.annotations),
        "parts": dict(Counter(annotation.split for annotation in labels.annotations if annotation.split)),
        "pictures_without_labels": labels.unlabelled,
    }


def _calibration(path: Path) -> dict[str, Any]:
    """Of a chain, the first camera comes at the top."""
    cameras = {
        name: {key: getattr(lens, key) for key in ("fx", "fy", "cx", "cy", "width", "height", "distortion")}
        | {"distortion_model": lens.model}
        for name, lens in read_calibrations(path).items()
    }
    name, first = next(iter(cameras.items()))
    return {"kind": "calibration"} | first | ({"camera": name, "cameras": cameras} if len(cameras) > 1 else {})


def _bag(path: Path) -> dict[str, Any]:
    files, pictures = BagFiles(path), {}
    for topic, kind in files.types.items():
        if kind in (IMAGE, COMPRESSED):
            size, encoding = (None, None), None
            if (message := files.first(topic)) and kind == IMAGE:
                size, encoding = (message.width, message.height), message.encoding
            elif message:
                encoding = message.format
                with suppress(InputError):
                    size = picture_header(io.BytesIO(message.data))[0]  # type: ignore[assignment]
            pictures[topic] = {
                "type": kind,
                "images": files.counts[topic],
                "width": size[0],
                "height": size[1],
                "encoding": encoding,
            }
    others = {topic: count for topic, count in files.counts.items() if topic not in pictures}
    return {"kind": "bag", "image_topics": pictures, "other_topics": others, "notes": files.notes}


def _footage(path: Path) -> dict[str, Any]:
    recording = open_cameras(path, ["front"], "front", Settings())
    width, height = next(spread_pictures(recording, 1))[1].size
    found = {"kind": "pictures", "images": recording.frames, "boxes_per_class": {}, "width": width, "height": height}
    return found | ({"notes": recording.notes} if recording.notes else {})
