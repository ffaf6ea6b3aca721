"""COCO's JSON, as CVAT, Roboflow and others export it."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, NonNegativeInt, PositiveInt

from fieldbot_core.errors import InputError
from fieldbot_core.files import replacing
from fieldbot_core.pictures import check_size
from fieldbot_core.values import Pixels
from fieldbot_learn.labels.annotation import Annotation, Shape, mask_shape, polygon_shape, upright_annotation
from fieldbot_learn.labels.files import Files, split_named, split_of
from fieldbot_learn.labels.json_files import parse
from fieldbot_learn.labels.regions import traced


class _Category(BaseModel):
    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)
    id: int
    name: str

    @property
    def flags(self) -> dict[str, Any]:
        return {key[:-5]: value for key, value in (self.model_extra or {}).items() if key.endswith("_like")}


class _Image(BaseModel):
    id: int | str
    file_name: str
    width: int | None = None
    height: int | None = None


class _RunLengths(BaseModel):
    size: tuple[PositiveInt, PositiveInt]
    """Height and width."""
    counts: list[NonNegativeInt] | str


class _Object(BaseModel):
    image_id: int | str
    category_id: int
    bbox: list[FiniteFloat] | None = None
    iscrowd: bool | None = False
    segmentation: _RunLengths | list[list[FiniteFloat]] | list[FiniteFloat] | list[_RunLengths] | None = Field(
        default=None, union_mode="left_to_right"
    )
    attributes: Any = None

    @property
    def parts(self) -> list[Any]:
        """Masks, and polygons of three points or more."""
        given = self.segmentation or []
        parts = given if isinstance(given, list) and not (given and isinstance(given[0], float)) else [given]
        return [part for part in parts if not isinstance(part, list) or len(part) >= 6]

    @property
    def is_brushed(self) -> bool:
        """CVAT sets `iscrowd` on every mask, and is known by the attribute that it gives each object."""
        return isinstance(self.segmentation, _RunLengths) and "occluded" in str(self.attributes)


class COCO(BaseModel):
    categories: list[_Category]
    images: list[_Image]
    annotations: list[_Object]
    info: Any = None


def read_coco(file: Path, tree: Any, files: Files) -> list[Annotation]:
    coco = parse(COCO, tree, file)
    images, categories = {str(image.id): image for image in coco.images}, {each.id: each for each in coco.categories}
    if not images or len(images) < len(coco.images):
        raise InputError(f"{file} must list at least one image, and each id once")
    flagged = any(category.flags for category in coco.categories)
    # Where nothing but masks is there and all are crowds, the flag only tells how they are stored.
    has_crowds = not all(item.iscrowd and isinstance(item.segmentation, _RunLengths) for item in coco.annotations)
    shapes = defaultdict(list)
    for index, item in enumerate(coco.annotations):
        if str(item.image_id) not in images or item.category_id not in categories:
            raise InputError(f"{file}: annotations.{index} names an image or a category that is not listed")
        category = categories[item.category_id]
        if shape := _shape(item, category.name.strip(), images[str(item.image_id)], f"{file}: annotations.{index}"):
            like = tuple(name for name, value in category.flags.items() if value is True) if flagged else None
            is_crowd = bool(item.iscrowd) and has_crowds and not item.is_brushed
            shapes[str(item.image_id)].append(replace(shape, ignored=is_crowd, like=like))
    split, annotations = split_of(file, files.root) or split_named(file.stem), []
    for image in coco.images:
        if (picture := files.picture_named(image.file_name, file)) is None:
            raise InputError(f"{file} lists {image.file_name}, which is nowhere below {files.root}")
        stated, upright = (image.width or 0, image.height or 0), "Label Studio" in str(coco.info)
        annotations.append(upright_annotation(picture, stated, shapes[str(image.id)], file, split, upright))
    return annotations


def write_coco(file: Path, annotations: Sequence[Annotation], labels: Sequence[str], root: Path) -> None:
    """File names count from `root`."""
    coco: dict[str, list[Any]] = {"images": [], "annotations": []}
    coco["categories"] = [{"id": index, "name": label} for index, label in enumerate(labels, 1)]
    for image, annotation in enumerate(annotations, 1):
        name = annotation.picture.relative_to(root).as_posix()
        coco["images"].append(
            {"id": image, "file_name": name, "width": annotation.size[0], "height": annotation.size[1]}
        )
        for shape in annotation.shapes:
            x1, y1, x2, y2 = shape.corners.tolist()
            coco["annotations"].append(
                {
                    "id": len(coco["annotations"]) + 1,
                    "image_id": image,
                    "category_id": labels.index(shape.label) + 1,
                    "bbox": [x1, y1, x2 - x1, y2 - y1],
                    "area": (x2 - x1) * (y2 - y1),
                    "iscrowd": int(shape.ignored),
                    "segmentation": [shape.points.ravel().tolist()] * shape.is_outline,
                }
            )
    file.parent.mkdir(parents=True, exist_ok=True)
    with replacing(file) as draft:
        draft.write_text(json.dumps(coco))


def _shape(item: _Object, label: str, image: _Image, place: str) -> Shape | None:
    """None for a mask that is empty."""
    if not (parts := item.parts):
        if len(item.bbox or ()) != 4:
            raise InputError(f"{place} needs a segmentation, or a bbox of x, y, width and height")
        return Shape(label, np.reshape(item.bbox or (), (2, 2)).cumsum(axis=0))
    if isinstance(parts[0], list):
        if any(len(part) % 2 for part in parts):
            raise InputError(f"{place} has a polygon with an odd count of numbers; export the labels again")
        return polygon_shape(label, [np.reshape(part, (-1, 2)) for part in parts])
    sides = sorted((image.width, image.height)) if image.width and image.height else sorted(parts[0].size)
    if any(part.size != parts[0].size or sorted(part.size) != sides for part in parts):
        raise InputError(f"{place} has a mask of another size than {image.file_name}; export the labels again")
    region = traced(np.max([_decoded(part, place) for part in parts], axis=0))
    return mask_shape(label, region) if region else None


def _decoded(runs: _RunLengths, place: str) -> Pixels:
    from faster_coco_eval.core import mask  # Slow to load, and only masks need it.

    height, width = runs.size
    check_size((width, height), place)
    damaged = InputError(f"{place} has run lengths that do not fill its {width}x{height} mask; export the labels again")
    if isinstance(runs.counts, list):
        if sum(runs.counts) != width * height:
            raise damaged
        return np.repeat(np.arange(len(runs.counts)) % 2 == 1, runs.counts).reshape(width, height).T
    try:
        return np.asarray(mask.decode({"size": [height, width], "counts": runs.counts.encode()}))
    except (ValueError, RuntimeError) as error:
        raise damaged from error
