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
from fieldbot_learn.adaptation.laid_scraps import score_ground
from fieldbot_learn.training.leaks import ScoredPictures
from fieldbot_perception.bundle import Manifest
from fieldbot_perception.detector import Detector
from fieldbot_perception.picture_check import PictureCheck
from fieldbot_tools.adaptation.lesson import SHEET_TILES, Lesson, Request, Scores, contact_sheet, own_source, split_ends
from fieldbot_tools.recordings.opening import open_cameras, spread_pictures

COMPOSED_PICTURES = 400
_LEAST_PICTURES, _MOST_PICTURES, _LEAST_SIDE_PX = 4, 200, 128
_SURE_SCORE, _MOST_SURE_SHARE = 0.7, 0.25
"""On real stony ground, 6 % of the pictures have so sure a box; on real litter, 60 %."""
_NEAR_SHARE, _MOST_NEAR_A_PICTURE, _WARY_WEIGHT = 0.8, 0.1, 3.0
"""On ground with more boxes than that near the threshold, false alarms weigh more, at the cost of faint scraps."""
_LEAST_KEPT_SHARE = 0.6


def film_lesson(request: Request, manifest: Manifest, folder: Path) -> Lesson:
    camera, notes, recordings = request.camera or "down", [], []
    for source in request.sources:
        recording = open_cameras(source, [camera], camera, request.settings)
        pictures = spread_pictures(recording, max(_MOST_PICTURES // len(request.sources), 1))
        recordings.append(_usable([_scaled(source, picture, max(manifest.input_size)) for _, picture in pictures]))
        notes += [*recording.notes, f"{source}: {len(recordings[-1])} pictures of ground."]
    if (count := sum(map(len, recordings))) < _LEAST_PICTURES:
        raise InputError(
            f"only {count} of the pictures are well exposed and unlike the one before, and {_LEAST_PICTURES} are "
            "needed; record while the machine moves over clean ground, with the camera uncovered"
        )
    (learned, end), threshold = split_ends(recordings), manifest.thresholds.score
    detector = Detector(DetectorSettings(model=request.model, min_score=_NEAR_SHARE * threshold))
    found = [detector.detect(Picture(0, pixels)) for pixels in (*learned, *end)]
    surest = np.array([boxes.scores.max(initial=0) for boxes in found])
    if not request.is_clean:
        _check_clean(surest)
    is_wary = np.mean([len(boxes) for boxes in found[: len(learned)]]) > _MOST_NEAR_A_PICTURE
    ground = folder / "clean ground"
    for index, pixels in enumerate(learned):
        write_picture(ground / f"{index:05d}.png", pixels)
    train = [
        own_source(ground, 0.2, negative=True),
        own_source(ground, 0.52, generate=COMPOSED_PICTURES, scene="ground", seed=request.seed),
        own_source(ground, 0.28, generate=COMPOSED_PICTURES * 2 // 3, clutter=str(ground), seed=request.seed),
    ]
    # The threshold stays: generated scraps are too easy to choose one on.
    changes = {"train": train, "threshold": threshold, "background_weight": _WARY_WEIGHT if is_wary else 1.0}
    worst = np.argsort(-surest[: len(learned)], kind="stable")[:SHEET_TILES]
    sheet = contact_sheet([_marked(learned[index], found[index]) for index in worst])
    return Lesson(changes, partial(score_ground, ground=end), film_shortfall, sheet, notes)


def film_shortfall(before: Scores, after: Scores) -> str | None:
    if after["false_alarms_a_picture"] > before["false_alarms_a_picture"]:
        return "it raises more false alarms"
    if after["scraps_found"] < before["scraps_found"] * _LEAST_KEPT_SHARE:
        return "it misses too many of the scraps"
    if after["ap50"] <= before["ap50"]:
        return "it tells scraps from this ground no better, by AP50"
    return None


def _scaled(source: Path, picture: Picture, long_side_px: int) -> Pixels:
    """As the detector sees it."""
    width, height = (round(side * long_side_px / max(picture.size)) for side in picture.size)
    if min(width, height, *picture.size) < _LEAST_SIDE_PX:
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
