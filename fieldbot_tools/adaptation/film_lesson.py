"""What clean ground teaches a film detector."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from fieldbot_core.drawing import draw_boxes
from fieldbot_core.errors import InputError
from fieldbot_core.model_settings import DetectorSettings
from fieldbot_core.pictures import resize, write_picture
from fieldbot_core.values import Boxes, Floats, Picture, Pixels
from fieldbot_learn.adaptation.laid_scraps import GroundTrial
from fieldbot_learn.training.leaks import ScoredPictures
from fieldbot_perception.bundle import Manifest
from fieldbot_perception.detector import Detector
from fieldbot_perception.picture_check import PictureCheck
from fieldbot_tools.adaptation.lesson import SHEET_TILES, Lesson, Request, Scores, contact_sheet, own_source, split_ends
from fieldbot_tools.recordings.opening import open_cameras, spread_pictures

COMPOSED_PICTURES = 400
_LEAST_PICTURES, _MOST_PICTURES, _LEAST_SIDE_PX = 4, 200, 160
_SURE_SCORE, _MOST_SURE_SHARE = 0.7, 0.25
"""On real stony ground, 6 % of the pictures have so sure a box; on real litter, 60 %."""
_LEAST_KEPT_SHARE = 0.6
"""Of the scraps that the old model finds."""


def film_lesson(request: Request, manifest: Manifest, folder: Path) -> Lesson:
    camera, notes, recordings = request.camera or "down", [], []
    for source in request.sources:
        recording = open_cameras(source, [camera], camera, request.settings)
        pictures = spread_pictures(recording, max(_MOST_PICTURES // len(request.sources), 1))
        recordings.append(_usable([_scaled(source, picture, 2 * max(manifest.input_size)) for _, picture in pictures]))
        notes += [*recording.notes, f"{source}: {len(recordings[-1])} pictures of ground."]
    if (count := sum(map(len, recordings))) < _LEAST_PICTURES:
        raise InputError(
            f"only {count} of the pictures are well exposed and unlike the one before, and {_LEAST_PICTURES} are "
            "needed; record while the machine moves over clean ground, with the camera uncovered"
        )
    learned, end = split_ends(recordings)
    detector = Detector(DetectorSettings(model=request.model, min_score=manifest.thresholds.score / 2))
    found = [detector.detect(Picture(0, pixels)) for pixels in (*learned, *end)]
    surest = np.array([boxes.scores.max(initial=0) for boxes in found])
    if not request.is_clean:
        _check_clean(surest)
    ground = folder / "clean ground"
    for index, pixels in enumerate(learned):
        write_picture(ground / f"{index:05d}.png", pixels)
    train = [
        own_source(ground, 0.2, negative=True),
        own_source(ground, 0.52, generate=COMPOSED_PICTURES, scene="ground", seed=request.seed),
        own_source(ground, 0.28, generate=COMPOSED_PICTURES * 2 // 3, clutter=str(ground), seed=request.seed),
    ]
    changes = {"train": train, "threshold": manifest.thresholds.score}
    worst = np.argsort(-surest[: len(learned)], kind="stable")[:SHEET_TILES]
    sheet = contact_sheet([_marked(learned[index], found[index]) for index in worst])
    return Lesson(
        changes, lambda model: GroundTrial(model, end).scores(), film_shortfall, sheet, notes, partial(_calibrate, end)
    )


def film_shortfall(before: Scores, after: Scores) -> str | None:
    if after["false_alarms_a_picture"] > before["false_alarms_a_picture"]:
        return "it raises more false alarms"
    if after["scraps_found"] < before["scraps_found"] * _LEAST_KEPT_SHARE:
        return "it misses too many of the scraps"
    if after["ap50"] <= before["ap50"]:
        return "it tells scraps from this ground no better, by AP50"
    return None


def _calibrate(end: Sequence[Pixels], model: str, before: Scores) -> tuple[float, Scores] | None:
    trial = GroundTrial(model, end)
    threshold = trial.raised_threshold(_LEAST_KEPT_SHARE * before["scraps_found"])
    return (threshold, trial.scores(threshold)) if threshold else None


def _scaled(source: Path, picture: Picture, long_side_px: int) -> Pixels:
    """No larger than the detector may be set to see it."""
    width, height = (round(side * min(long_side_px / max(picture.size), 1)) for side in picture.size)
    if min(width, height) < max(_LEAST_SIDE_PX, max(width, height) / 3):
        raise InputError(f"{source} has a picture of {picture.size[0]}x{picture.size[1]}, too small or narrow to teach")
    return resize(picture.pixels, (width, height))


def _usable(pictures: Sequence[Pixels]) -> list[Pixels]:
    kept: list[Pixels] = []
    for pixels in pictures:
        if not PictureCheck("down").fault(Picture(0, pixels)) and not ScoredPictures(kept[-1:]).include(pixels):
            kept.append(pixels)
    return kept


def _check_clean(surest: Floats) -> None:
    """Film on the ground would be learned as no film."""
    if (sure := int((surest >= _SURE_SCORE).sum())) > _MOST_SURE_SHARE * len(surest):
        raise InputError(
            f"the ground does not look clean: the model is sure of film in {sure} of {len(surest)} pictures. "
            "Record a stretch without any; if `fieldbot predict` shows that all its boxes are wrong, pass --clean"
        )


def _marked(pixels: Pixels, boxes: Boxes) -> Pixels:
    marked = pixels.copy()
    draw_boxes(marked, boxes, ["no film"])
    return marked
