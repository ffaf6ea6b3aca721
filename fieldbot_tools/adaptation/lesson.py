"""What is asked of `adapt`, and what the recordings turn out to teach."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np

from fieldbot_core.schema import Tree
from fieldbot_core.settings import Settings
from fieldbot_core.values import Pixels
from fieldbot_learn.training.recipe import Source

END_SHARE = 0.2
SHEET_TILES, _SHEET_COLUMNS, _TILE_PX = 12, 4, 400
Scores = dict[str, float]
Item = TypeVar("Item")


@dataclass(frozen=True)
class Request:
    sources: Sequence[Path]
    model: str
    settings: Settings
    camera: str | None = None
    is_clean: bool = False
    seed: int = 0


@dataclass(frozen=True)
class Lesson:
    changes: Tree
    """To the recipe: its sets above all."""
    score: Callable[[str], Scores]
    """Of a model, on the recordings' ends."""
    shortfall: Callable[[Scores, Scores], str | None]
    """From the scores before and after: why the new model is not to be used."""
    sheet: Pixels
    """For the user to check what was taught."""
    notes: list[str]
    calibrate: Callable[[str, Scores], tuple[float, Scores] | None] = lambda *_: None
    """From the new model and the old one's scores: a threshold that suits the ends better, and the scores at it."""


def own_source(folder: Path, share: float, **others: object) -> Source:
    return Source.model_validate({"path": str(folder), "share": share, "licence": "the recordings' own"} | others)


def split_ends(recordings: Sequence[Sequence[Item]]) -> tuple[list[Item], list[Item]]:
    """What is learned from, and each recording's end. Recordings too short to have an end count as one."""
    long = [each for each in recordings if len(each) * END_SHARE >= 1]
    short = [item for each in recordings if len(each) * END_SHARE < 1 for item in each]
    cuts = [(each, len(each) - math.ceil(len(each) * END_SHARE)) for each in (*long, short)]
    return [item for each, cut in cuts for item in each[:cut]], [item for each, cut in cuts for item in each[cut:]]


def contact_sheet(pictures: Sequence[Pixels]) -> Pixels:
    height = round(_TILE_PX * pictures[0].shape[0] / pictures[0].shape[1])
    tiles = [cv2.resize(pixels, (_TILE_PX, height), interpolation=cv2.INTER_AREA) for pixels in pictures]
    tiles += [np.zeros_like(tiles[0])] * (-len(tiles) % _SHEET_COLUMNS)
    return np.vstack([np.hstack(tiles[at : at + _SHEET_COLUMNS]) for at in range(0, len(tiles), _SHEET_COLUMNS)])
