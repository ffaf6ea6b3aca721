"""Picks the frames of recordings that are worth labelling, and pre-labels them with a model."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import numpy as np
from rich.progress import track

from fieldbot_core.errors import InputError
from fieldbot_core.model_settings import DetectorSettings, ModelSettings
from fieldbot_core.pictures import resize
from fieldbot_core.settings import Settings
from fieldbot_core.values import Floats, Picture, Pixels
from fieldbot_learn.labels.annotation import Annotation, Shape
from fieldbot_learn.labels.coco import write_coco
from fieldbot_learn.labels.labelme import write_labelme
from fieldbot_learn.labels.voc import write_voc
from fieldbot_learn.training.recipe import RECORDING_MARK
from fieldbot_perception.bundle import load_bundle
from fieldbot_perception.detector import Detector
from fieldbot_perception.segmenter import Segmenter
from fieldbot_tools.recordings.opening import open_cameras, pictures_at, spread_pictures
from fieldbot_tools.threads import mapped

_MOST_CANDIDATES = 1500
"""From each recording."""
_MIN_ROAD_SHARE = 0.001
_UNLABELLED = ".partial"
"""A picture gets its name only once it has labels, so that a kill leaves none without."""
Labeller = Callable[[Picture], tuple[list[Shape], float]]
"""Gives a picture's shapes, and how doubtful the model is, from 0 to 1."""


def label(
    sources: Sequence[Path], model: str, camera: str | None, tool: str, count: int, settings: Settings, out: Path
) -> tuple[dict[str, int], list[str]]:
    """Returns how many pictures came from each recording, and notes on the recordings."""
    manifest = load_bundle(model).manifest
    if manifest.task == "road" and tool == "labelimg":
        raise InputError("LabelImg cannot draw polygons; choose labelme or cvat for a road model")
    labeller = _road_labeller(model) if manifest.task == "road" else _box_labeller(model)
    name = camera or ("down" if manifest.any_way_up else "front")
    frames, looks, doubts, notes = [], [], [], []

    def judge(numbered: tuple[int, Picture]) -> tuple[int, Pixels, float]:
        index, picture = numbered
        look = cv2.resize(resize(picture.pixels, (96, 72)), (12, 9), interpolation=cv2.INTER_AREA)
        return index, look.ravel(), labeller(picture)[1]

    for source in sources:
        recording = open_cameras(source, [name], name, settings)
        with mapped(judge, spread_pictures(recording, _MOST_CANDIDATES)) as judged:
            for index, look, doubt in track(judged, "Looking", transient=True):
                frames.append((source, index))
                looks.append(look)
                doubts.append(doubt)
        notes += recording.notes
    chosen = {frames[index] for index in choose(np.array(looks, float), np.array(doubts), count)}
    annotations, counts = [], Counter[str]()
    for source, stem in zip(sources, _stems(sources), strict=True):
        numbers = sorted(index for own, index in chosen if own == source)
        for index, picture in pictures_at(open_cameras(source, [name], name, settings), numbers) if numbers else ():
            file = out / f"{stem}{RECORDING_MARK}{index:06d}.jpg"
            file.with_suffix(_UNLABELLED).write_bytes(cv2.imencode(".jpg", picture.pixels)[1].tobytes())
            annotations.append(Annotation(file, picture.size, labeller(picture)[0]))
            counts[stem] += 1
    if tool == "cvat":
        write_coco(out / "annotations.json", annotations, manifest.classes, out)
    for annotation in annotations if tool != "cvat" else ():
        (write_labelme if tool == "labelme" else write_voc)(annotation)
    for annotation in annotations:
        annotation.picture.with_suffix(_UNLABELLED).rename(annotation.picture)
    return dict(counts), notes


def choose(looks: Floats, doubts: Floats, count: int) -> list[int]:
    """Each time the frame that is least like those chosen, weighted by doubt. A copy of a chosen one never is."""
    weights = 0.5 + doubts / max(doubts.max(), 1e-9)
    gaps, chosen = np.ones(len(looks)), list[int]()
    while len(chosen) < count and gaps.max() > 0:
        chosen.append(int((gaps * weights).argmax()))
        distances = np.linalg.norm(looks - looks[chosen[-1]], axis=1)
        gaps = np.minimum(gaps, distances) if len(chosen) > 1 else distances
    return chosen


def _stems(sources: Sequence[Path]) -> list[str]:
    stems = [re.sub(r"[\W_]+", "-", source.absolute().stem).strip("-") or "recording" for source in sources]
    return [f"{stem}-{index}" if stems.count(stem) > 1 else stem for index, stem in enumerate(stems, 1)]


def _road_labeller(model: str) -> Labeller:
    segmenter = Segmenter(ModelSettings(model=model))

    def labeller(picture: Picture) -> tuple[list[Shape], float]:
        mask = segmenter.segment(picture).pixels
        road = (cv2.resize(mask, picture.size) > segmenter.manifest.thresholds.score * 255).astype(np.uint8)
        outlines = [
            cv2.approxPolyDP(outline, picture.size[0] / 250, True).reshape(-1, 2) + 0.5
            for outline in cv2.findContours(road, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
            if cv2.contourArea(outline) > _MIN_ROAD_SHARE * road.size
        ]
        shapes = [Shape("road", outline, is_outline=True) for outline in outlines if len(outline) > 2]
        return shapes, float(1 - np.abs(mask / 127.5 - 1).mean())

    return labeller


def _box_labeller(model: str) -> Labeller:
    threshold = load_bundle(model).manifest.thresholds.score
    detector = Detector(DetectorSettings(model=model, min_score=threshold / 2))

    def labeller(picture: Picture) -> tuple[list[Shape], float]:
        boxes = detector.detect(picture)
        sure = boxes.where(boxes.scores >= threshold)
        names = [detector.manifest.classes[class_id] for class_id in sure.class_ids]
        shapes = [Shape(name, corners.reshape(2, 2)) for name, corners in zip(names, sure.corners, strict=True)]
        return shapes, float(np.tanh(np.clip(1 - np.abs(boxes.scores - threshold) / 0.25, 0, 1).sum()))

    return labeller
