"""Labelled pictures as a model sees them: masks for the road, boxes of its classes for a detector."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from fieldbot_core.errors import InputError
from fieldbot_core.pictures import list_pictures, read_picture
from fieldbot_core.values import Floats, Pixels
from fieldbot_learn.labels.annotation import Annotation, Shape, objects
from fieldbot_learn.labels.files import fold
from fieldbot_learn.labels.labelme import embedded_picture
from fieldbot_learn.labels.recognition import read_label_set
from fieldbot_learn.labels.regions import fill

ROAD, UNKNOWN = 255, 128
IGNORED, _BACKGROUND = -1, -2
"""IGNORED is the class id of an object that is neither a hit nor a false alarm."""
ClassMap = Mapping[str, Sequence[str]]
"""For a class, `ignore` or `background`: the labels that count as it, besides its own name."""


@dataclass(frozen=True)
class MaskSample:
    picture: Path
    mask: Path | tuple[tuple[int, Shape], ...]
    """A mask file, or shapes with the value to fill each with."""

    def read(self) -> tuple[Pixels, Pixels]:
        pixels = read_labelled(self.picture)
        if not isinstance(self.mask, Path):
            return pixels, _filled(self.mask, pixels.shape[:2])
        mask = read_picture(self.mask)
        if mask.shape != pixels.shape:
            raise InputError(f"{self.mask} is not the size of {self.picture}")
        grey = cv2.extractChannel(mask, 0)
        if not (((grey == 0) | (grey == UNKNOWN) | (grey == ROAD)).all() and (cv2.merge([grey] * 3) == mask).all()):
            raise InputError(f"{self.mask} must be grey, with only 255 (road), 0 (not road) and 128 (unknown)")
        return pixels, grey


@dataclass(frozen=True, eq=False)
class BoxSample:
    picture: Path
    corners: Floats
    class_ids: Floats
    outlines: tuple[Floats | None, ...] = ()
    """For each box its polygon, if it has exactly one."""
    unlabelled: tuple[int, ...] = ()
    """Classes that may be in the picture without a box. They are never background there."""
    height_px: int = 0

    def read(self) -> Pixels:
        return read_labelled(self.picture)


def merged(first: ClassMap, second: ClassMap) -> dict[str, list[str]]:
    """Where both map a label, the second decides."""
    moved = {fold(label) for labels in second.values() for label in labels}
    return {
        name: [label for label in first.get(name, ()) if fold(label) not in moved] + list(second.get(name, ()))
        for name in {**first, **second}
    }


def is_mask_folder(folder: Path) -> bool:
    return (folder / "masks").is_dir()


def has_test_part(folder: Path) -> bool:
    if is_mask_folder(folder) or is_mask_folder(folder / "train"):
        return is_mask_folder(folder / "val")
    splits = {annotation.split for annotation in read_label_set(folder).annotations}
    return "train" in splits and bool(splits & {"val", "test"})


def read_mask_set(
    folder: Path, *, negative: bool = False, split: str | None = None, class_map: ClassMap | None = None
) -> list[MaskSample]:
    """`images/` beside `masks/`, paired by name; or shapes labelled `road`. A negative set needs no labels."""
    if negative:
        return [MaskSample(picture, ()) for picture in _pictures_of(folder)]
    if split and is_mask_folder(folder / split):
        folder /= split
    if not is_mask_folder(folder):
        return _polygon_set(folder, split, class_map or {})
    masks = {mask.stem: mask for mask in list_pictures(folder / "masks")}
    pictures = list_pictures(folder / "images")
    if unpaired := [picture for picture in pictures if picture.stem not in masks]:
        raise InputError(f"{unpaired[0]} has no mask of the same name in {folder / 'masks'}")
    return [MaskSample(picture, masks[picture.stem]) for picture in pictures]


def read_box_set(
    folder: Path,
    classes: Sequence[str],
    *,
    negative: bool = False,
    split: str | None = None,
    class_map: ClassMap | None = None,
    complete: Sequence[str] | None = None,
) -> list[BoxSample]:
    """`complete` are the classes that the set labels throughout; by default, those of which it has a box."""
    if unknown := set(complete or ()) - set(classes):
        raise InputError(f"{min(unknown)} is not one of the classes: {', '.join(classes)}")
    if negative:
        annotations = [Annotation(picture, (0, 0), []) for picture in _pictures_of(folder)]
        return _box_samples(annotations, {}, _others(classes, classes if complete is None else complete))
    labels, ids = read_label_set(folder), _ids(classes, class_map or {})
    if complete is None:
        complete = _present(labels.annotations, classes, ids, folder)
    return _box_samples(labels.part(split, folder), ids, _others(classes, complete))


def read_labelled(picture: Path) -> Pixels:
    return embedded_picture(picture) if picture.suffix.lower() == ".json" else read_picture(picture)


def _pictures_of(folder: Path) -> list[Path]:
    return list_pictures(folder / "images" if (folder / "images").is_dir() else folder)


def _others(classes: Sequence[str], complete: Sequence[str]) -> tuple[int, ...]:
    return tuple(index for index, name in enumerate(classes) if name not in complete)


def _ids(classes: Sequence[str], class_map: ClassMap) -> dict[str, int]:
    ids = {"ignore": IGNORED, "background": _BACKGROUND} | {name: index for index, name in enumerate(classes)}
    if unknown := set(class_map) - set(ids):
        raise InputError(f"labels cannot be mapped to {min(unknown)}; choose from {', '.join(ids)}")
    return {fold(name): index for name, index in ids.items()} | {
        fold(label): ids[name] for name, labels in class_map.items() for label in labels
    }


def _class_of(shape: Shape, ids: Mapping[str, int]) -> int:
    """A set that flags its categories as `<class>_like` leaves its other objects open."""
    names = map(fold, (shape.label, *(shape.like or ())))
    default = _BACKGROUND if shape.like is None and shape.label != "__ignore__" else IGNORED
    class_id = next((ids[name] for name in names if name in ids), default)
    return IGNORED if shape.ignored and class_id >= 0 else class_id


def _present(
    annotations: Sequence[Annotation], classes: Sequence[str], ids: Mapping[str, int], folder: Path
) -> list[str]:
    shapes = [shape for annotation in annotations for shape in annotation.shapes]
    if not (present := {_class_of(shape, ids) for shape in shapes} - {IGNORED, _BACKGROUND}):
        if any(shape.ignored and _class_of(replace(shape, ignored=False), ids) >= 0 for shape in shapes):
            raise InputError(f"{folder} has only crowds or difficult objects labelled {' or '.join(classes)}")
        labels = ", ".join(sorted({shape.label for shape in shapes})[:12]) or "none at all"
        raise InputError(
            f"{folder} has no label named {' or '.join(classes)}; it has {labels}. Use --map LABEL={classes[0]}"
        )
    return [classes[index] for index in present]


def _box_samples(
    annotations: Sequence[Annotation], ids: Mapping[str, int], unlabelled: tuple[int, ...]
) -> list[BoxSample]:
    """Boxes are cut to the picture. A point, or a box wholly outside, leaves nothing to learn or to find."""
    samples = []
    for annotation in annotations:
        shapes = objects(annotation.shapes)
        corners = np.clip(np.reshape([shape.corners for shape in shapes], (-1, 4)), 0, annotation.size * 2)
        class_ids = np.array([_class_of(shape, ids) for shape in shapes], int)
        kept = np.flatnonzero((class_ids != _BACKGROUND) & (corners[:, 2:] > corners[:, :2]).all(axis=1))
        outlines = tuple(shapes[index].outline for index in kept)
        samples.append(
            BoxSample(annotation.picture, corners[kept], class_ids[kept], outlines, unlabelled, annotation.size[1])
        )
    return samples


def _polygon_set(folder: Path, split: str | None, class_map: ClassMap) -> list[MaskSample]:
    labels, ids = read_label_set(folder), _ids(["road"], {"ignore": ["unknown"], **class_map})
    if labels.format == "voc" and (masks := next(folder.glob("**/SegmentationClass"), None)):
        raise InputError(f"{masks} holds VOC's colour masks, which Fieldbot does not read; export the labels as COCO")
    labels = replace(labels, annotations=list(map(_without_crowds, labels.annotations)))
    _present(labels.annotations, ["road"], ids, folder)
    values = {0: ROAD, IGNORED: UNKNOWN, _BACKGROUND: 0}
    return [
        MaskSample(annotation.picture, tuple((values[_class_of(shape, ids)], shape) for shape in annotation.shapes))
        for annotation in labels.part(split, folder)
    ]


def _without_crowds(annotation: Annotation) -> Annotation:
    """A mask counts no objects, so the outline of a crowd of roads is road."""
    shapes = [replace(each, ignored=False) if each.is_outline or each.regions else each for each in annotation.shapes]
    return replace(annotation, shapes=shapes)


def _filled(shapes: Sequence[tuple[int, Shape]], size: tuple[int, ...]) -> Pixels:
    """Road first, so that anything else drawn on it shows."""
    mask = np.zeros(size, np.uint8)
    for value, shape in sorted(shapes, key=lambda pair: -pair[0]):
        for region in shape.area:
            fill(mask, region, value)
    return mask
