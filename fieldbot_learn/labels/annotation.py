"""One picture's labels, whatever file they came from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from fieldbot_core.errors import InputError
from fieldbot_core.pictures import picture_header
from fieldbot_core.values import Floats, box_outline
from fieldbot_learn.labels.files import fold
from fieldbot_learn.labels.regions import Region, extent, without_seams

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
    regions: tuple[Region, ...] | None = None
    """What it covers, where that is neither its box nor one polygon: a mask, several polygons, or nothing."""
    group: str | None = None
    """Shapes of one label and group are parts of one object."""

    @property
    def corners(self) -> Floats:
        return np.concatenate([self.points.min(axis=0), self.points.max(axis=0)])

    @property
    def area(self) -> tuple[Region, ...]:
        if self.regions is not None:
            return self.regions
        return (without_seams(self.points) if self.is_outline else (box_outline(self.corners),),)

    @property
    def outline(self) -> Floats | None:
        """Its polygon, if it has exactly one."""
        rings = [self.points] if self.is_outline else [ring for region in self.regions or () for ring in region]
        return rings[0] if len(rings) == 1 and len(rings[0]) > 2 else None

    def moved(self, move: Callable[[Floats], Floats]) -> "Shape":
        regions = self.regions and tuple(tuple(map(move, region)) for region in self.regions)
        return replace(self, points=move(self.points), regions=regions)


def mask_shape(label: str, region: Region) -> Shape:
    """From a traced mask, whose pixels reach half a pixel beyond its rings."""
    return Shape(label, extent(region, 0.5), regions=(region,))


def polygon_shape(label: str, polygons: Sequence[Floats]) -> Shape:
    if len(polygons) == 1:
        return Shape(label, polygons[0], is_outline=True)
    return Shape(label, extent(tuple(polygons)), regions=tuple(map(without_seams, polygons)))


def objects(shapes: Sequence[Shape]) -> list[Shape]:
    """With each group's parts joined."""
    groups: dict[object, list[Shape]] = {}
    for shape in shapes:
        groups.setdefault(shape if shape.group is None else (fold(shape.label), shape.group), []).append(shape)
    return [parts[0] if len(parts) == 1 else _joined(parts) for parts in groups.values()]


def _joined(parts: Sequence[Shape]) -> Shape:
    regions = tuple(region for part in parts for region in part.area)
    return replace(parts[0], points=extent(tuple(part.points for part in parts)), is_outline=False, regions=regions)


@dataclass(frozen=True, eq=False)
class Annotation:
    picture: Path
    """A picture file, or a LabelMe file with the picture inside."""
    size: Size
    shapes: list[Shape]
    split: str | None = None


def upright_annotation(
    picture: Path,
    stated: Size | None,
    shapes: list[Shape],
    source: Path,
    split: str | None,
    drawn_upright: bool = False,
) -> Annotation:
    """Labels that state the size of the picture as stored, before its EXIF turn, are turned with it.

    Some tools state that size and yet show the picture upright: `drawn_upright`, or points that fit only that way.
    """
    size, orientation = picture_header(picture)
    if stated and min(stated) > 0 and stated != size:
        if orientation < 5 or stated != size[::-1]:
            raise InputError(
                f"{picture} is {size[0]}x{size[1]} when upright, but {source} is for {stated[0]}x{stated[1]}"
            )
        fits_upright, fits_stored = (_fit(shapes, each) for each in (size, stated))
        if not (drawn_upright if fits_upright == fits_stored else fits_upright):
            mirrored = np.array([orientation in (6, 7), orientation in (7, 8)])
            shapes = [
                shape.moved(lambda points: np.where(mirrored, size - points[:, ::-1], points[:, ::-1]))
                for shape in shapes
            ]
    return Annotation(picture, size, shapes, split)


def _fit(shapes: Sequence[Shape], size: Size) -> bool:
    """A hand slips a little over the edge."""
    return all((shape.corners[2:] <= np.multiply(size, 1.05)).all() for shape in shapes)
