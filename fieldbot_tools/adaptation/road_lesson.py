"""What rows driven by hand teach a road model."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import compress
from pathlib import Path

import numpy as np

from fieldbot_core.drawing import draw_mask
from fieldbot_core.errors import InputError
from fieldbot_core.field_settings import LaneSettings
from fieldbot_core.model_settings import ModelSettings
from fieldbot_core.pictures import resize, write_picture
from fieldbot_core.values import Mask, Pixels
from fieldbot_learn.adaptation.path_labels import View, path_mask
from fieldbot_learn.adaptation.row_ends import with_row_end
from fieldbot_learn.adaptation.row_stripes import stripes_in, waves_of
from fieldbot_learn.datasets import ROAD, UNKNOWN, read_mask_set
from fieldbot_learn.generated.sets import write_rows
from fieldbot_learn.road_scores import score_road
from fieldbot_learn.training.recipe import Source
from fieldbot_perception.bundle import Manifest
from fieldbot_perception.segmenter import Segmenter
from fieldbot_tools.adaptation.driven_views import driven_views
from fieldbot_tools.adaptation.lesson import SHEET_TILES, Lesson, Request, Scores, contact_sheet, own_source, split_ends

RENDERED_PICTURES = 240
"""Of other fields and mounts, so that the model goes by the plants and not by their place in the picture."""
_LEAST_PICTURES, _LEAST_M = 15, 12.0
_LEAST_GAIN, _LEAST_IOU = 0.01, 0.65
_LOW_CROP_PERIOD = 1.1
"""A crop whose rows seem further apart is tall. It leans over its roads, and cannot be taken out of a picture."""
_CHECK = "check lane.row_spacing_m and the front camera's calibration"


def road_lesson(request: Request, manifest: Manifest, folder: Path) -> Lesson:
    lane, notes, recordings, low_views = request.settings.lane, [], [], set[View]()
    for source in request.sources:
        driven = driven_views(source, request.settings, (2 * manifest.input_size[0], 2 * manifest.input_size[1]))
        if driven.driven_m < _LEAST_M:
            raise InputError(
                f"in {source} the machine drives {driven.driven_m:.1f} m forward; "
                f"drive at least {_LEAST_M:.0f} m along the rows, and better a few rows"
            )
        views, period = _along_rows(source, driven.views, lane)
        recordings.append(views)
        low_views.update(views if period < _LOW_CROP_PERIOD else ())
        notes += [*driven.notes, f"{source}: the path labels {len(views)} pictures of {driven.driven_m:.0f} m."]
    learned, end = split_ends(recordings)
    _write_set(folder / "driven", ((view.pixels, path_mask(view, lane)) for view in learned))
    _write_set(folder / "end", ((view.pixels, path_mask(view, lane)) for view in end))
    for index in range(RENDERED_PICTURES):
        write_rows(folder / "rendered", [], 0, index)
    train = [
        own_source(folder / "driven", 0.5),
        Source(path=str(folder / "rendered"), kind="simulated", licence="Apache-2.0", share=0.25),
    ]
    if len(low := [view for view in learned if view in low_views]) > 1:
        rng = np.random.default_rng(request.seed)
        _write_set(folder / "made row ends", (with_row_end(rng, view, lane) for view in low))
        train.append(own_source(folder / "made row ends", 0.25))
    sheet = contact_sheet([_overlaid(view, lane) for view in learned[:: -(-len(learned) // SHEET_TILES)]])
    return Lesson({"train": train}, partial(_score, folder / "end"), road_shortfall, sheet, notes)


def road_shortfall(before: Scores, after: Scores) -> str | None:
    """The sheared score counts as well, because the rows lie in much the same place in every picture of a drive."""
    if min(after.values()) < _LEAST_IOU:
        return f"it stays under a mean IoU of {_LEAST_IOU}; {_CHECK}, or record more rows"
    if any(after[name] < before[name] + _LEAST_GAIN for name in before):
        return f"it gains less than {_LEAST_GAIN} of mean IoU"
    return None


def _along_rows(source: Path, views: Sequence[View], lane: LaneSettings) -> tuple[list[View], float]:
    """Without those of a headland. Also returns how far apart the rows seem, in spacings."""
    waves = {view: own for view in views if (own := waves_of(view, lane.row_spacing_m)) is not None}
    if len(waves) < _LEAST_PICTURES:
        raise InputError(
            f"only {len(waves)} pictures of {source} show ground that the machine then drove straight over, "
            f"and {_LEAST_PICTURES} are needed; drive further without turning, or check front.mount"
        )
    stripes = stripes_in(list(waves.values()))
    if stripes is None:
        raise InputError(f"the pictures of {source} show no rows along the driven path; follow the rows, and {_CHECK}")
    if not stripes.fits_spacing:
        raise InputError(
            f"the rows in {source} seem about {stripes.period * lane.row_spacing_m:.2f} m apart, "
            f"not {lane.row_spacing_m:g} m; {_CHECK}"
        )
    return list(compress(waves, stripes.shown)), stripes.period


def _write_set(folder: Path, labelled: Iterable[tuple[Pixels, Pixels]]) -> None:
    """Named as of one recording, so that training holds out neighbouring pictures together."""
    for index, (pixels, mask) in enumerate(labelled):
        write_picture(folder / f"images/field__{index:05d}.png", pixels)
        write_picture(folder / f"masks/field__{index:05d}.png", mask)


def _score(folder: Path, model: str) -> Scores:
    return score_road(Segmenter(ModelSettings(model=model)), read_mask_set(folder))


def _overlaid(view: View, lane: LaneSettings) -> Pixels:
    pixels, mask = view.pixels.copy(), path_mask(view, lane)
    draw_mask(pixels, Mask(0, np.where(mask == ROAD, mask // 2, 0)))
    pixels[mask == UNKNOWN] //= 2
    return resize(pixels, view.camera.lens.size)
