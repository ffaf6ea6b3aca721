"""One picture's labels, whatever file they came from."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from fieldbot_core.errors import InputError
from fieldbot_core.pictures import picture_header
from fieldbot_core.values import Floats

Size = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Shape:
    label: str
    points: Floats
    """(N, 2) in pixels. The box is their extent."""
    is_outline: bool = False
    ignored: bool = False
    """A crowd, or marked as difficult."""
    like: tuple[str, ...] | None = None
    """Where a COCO file flags its categories as `<class>_like`: the classes that this one counts as."""

    @property
    def corners(self) -> Floats:
        return np.concatenate([self.points.min(axis=0), self.points.max(axis=0)])


@dataclass(frozen=True, eq=False)
class Annotation:
    picture: Path
    """A picture file, or a LabelMe file with the picture inside."""
    size: Size
    shapes: list[Shape]
    split: str | None = None


def upright_annotation(
    picture: Path, stated: Size | None, shapes: list[Shape], source: Path, split: str | None
) -> Annotation:
    """Labels that state the size of the picture as stored, before its EXIF turn, are turned with it."""
    size, orientation = picture_header(picture)
    if stated and min(stated) > 0 and stated != size:
        if orientation < 5 or stated != size[::-1]:
            raise InputError(
                f"{picture} is {size[0]}x{size[1]} when upright, but {source} is for {stated[0]}x{stated[1]}"
            )
        mirrored = np.array([orientation in (6, 7), orientation in (7, 8)])
        shapes = [
            replace(shape, points=np.where(mirrored, size - shape.points[:, ::-1], shape.points[:, ::-1]))
            for shape in shapes
        ]
    return Annotation(picture, size, shapes, split)
