"""Labelled pictures on disk: mask folders for the road, COCO files for detectors."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fieldbot_core.errors import InputError
from fieldbot_core.pictures import list_pictures, read_picture
from fieldbot_core.values import Floats, Pixels
from fieldbot_perception.coco import Annotation, Image, read_coco

ROAD, UNKNOWN = 255, 128
IGNORED = -1
"""The class id of an object that is neither a hit nor a false alarm."""


@dataclass(frozen=True)
class MaskSample:
    picture: Path
    mask: Path | None
    """None: the picture shows no road."""

    def read(self) -> tuple[Pixels, Pixels]:
        pixels = read_picture(self.picture)
        if self.mask is None:
            return pixels, np.zeros(pixels.shape[:2], np.uint8)
        mask = read_picture(self.mask)
        if mask.shape != pixels.shape:
            raise InputError(f"{self.mask} is not the size of {self.picture}")
        if np.bincount(mask.ravel(), minlength=256)[[0, UNKNOWN, ROAD]].sum() < mask.size or np.ptp(mask, axis=2).any():
            raise InputError(f"{self.mask} must be grey, with only 255 (road), 0 (not road) and 128 (unknown)")
        return pixels, np.ascontiguousarray(mask[..., 0])


@dataclass(frozen=True, eq=False)
class BoxSample:
    picture: Path
    corners: Floats
    class_ids: Floats
    outlines: tuple[Floats | None, ...] = ()
    """For each box its polygon, if it has exactly one."""
    size: tuple[int, int] | None = None
    """Of the picture that was labelled."""

    def read(self) -> Pixels:
        pixels = read_picture(self.picture)
        height, width = pixels.shape[:2]
        if self.size and self.size != (width, height):
            raise InputError(
                f"{self.picture} is {width}x{height} when upright, but its labels are for {self.size[0]}x{self.size[1]}"
            )
        return pixels


def read_mask_set(folder: Path, *, negative: bool = False) -> list[MaskSample]:
    """`images/` beside `masks/`, paired by name. A negative set needs no masks."""
    if negative:
        return [MaskSample(picture, None) for picture in _pictures_of(folder)]
    if not (folder / "masks").is_dir():
        raise InputError(f"{folder} is not a road data set: it needs the folders images/ and masks/")
    masks = {mask.stem: mask for mask in list_pictures(folder / "masks")}
    pictures = list_pictures(folder / "images")
    if unpaired := [picture for picture in pictures if picture.stem not in masks]:
        raise InputError(f"{unpaired[0]} has no mask of the same name in {folder / 'masks'}")
    return [MaskSample(picture, masks[picture.stem]) for picture in pictures]


def read_box_set(folder: Path, classes: list[str], *, negative: bool = False) -> list[BoxSample]:
    """A folder with a COCO `annotations.json`. A negative set needs only pictures.

    A category counts as a class if it has that name or the flag `<class>_like`. Others are ignored.
    """
    if negative:
        return [BoxSample(picture, np.empty((0, 4)), np.empty(0, int)) for picture in _pictures_of(folder)]
    file = folder / "annotations.json"
    if not file.is_file():
        raise InputError(f"{folder} is not a detection data set: it needs a COCO annotations.json")
    coco = read_coco(file)
    class_of = {
        category.id: next((index for index, name in enumerate(classes) if category.counts_as(name)), IGNORED)
        for category in coco.categories
    }
    if set(class_of.values()) <= {IGNORED}:
        names = ", ".join(category.name for category in coco.categories[:10])
        raise InputError(f"{file} has no category named {' or '.join(classes)}; it has {names}")
    objects = defaultdict(list)
    for item in coco.annotations:
        objects[str(item.image_id)].append(item)
    return [_box_sample(folder, image, objects[str(image.id)], class_of) for image in coco.images]


def _pictures_of(folder: Path) -> list[Path]:
    return list_pictures(folder / "images" if (folder / "images").is_dir() else folder)


def _box_sample(folder: Path, image: Image, items: list[Annotation], class_of: dict[int, int]) -> BoxSample:
    boxes = np.array([item.bbox for item in items], float).reshape(-1, 4)
    ends = boxes[:, :2], boxes[:, :2] + boxes[:, 2:]
    return BoxSample(
        folder / image.file_name.replace("\\", "/"),
        np.hstack([np.minimum(*ends), np.maximum(*ends)]),
        np.array([IGNORED if item.iscrowd else class_of[item.category_id] for item in items], int),
        tuple(map(_outline, items)),
        (image.width, image.height) if image.width and image.height else None,
    )


def _outline(item: Annotation) -> Floats | None:
    parts = item.segmentation
    single = isinstance(parts, list) and len(parts) == 1 and len(parts[0]) >= 6 and len(parts[0]) % 2 == 0
    return np.array(parts, float).reshape(-1, 2) if single else None
