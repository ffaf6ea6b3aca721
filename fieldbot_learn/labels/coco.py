"""COCO's JSON, as CVAT, Roboflow and others export it."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, FiniteFloat

from fieldbot_core.errors import InputError
from fieldbot_core.files import replacing
from fieldbot_learn.labels.annotation import Annotation, Shape, upright_annotation
from fieldbot_learn.labels.files import Files, split_named, split_of
from fieldbot_learn.labels.json_files import parse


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


class _Object(BaseModel):
    image_id: int | str
    category_id: int
    bbox: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]
    iscrowd: bool | None = False
    segmentation: list[list[FiniteFloat]] | dict[str, Any] | None = None


class COCO(BaseModel):
    categories: list[_Category]
    images: list[_Image]
    annotations: list[_Object]


def read_coco(file: Path, tree: Any, files: Files) -> list[Annotation]:
    coco = parse(COCO, tree, file)
    images, categories = {str(image.id) for image in coco.images}, {each.id: each for each in coco.categories}
    if not images or len(images) < len(coco.images):
        raise InputError(f"{file} must list at least one image, and each id once")
    flagged = any(category.flags for category in coco.categories)
    shapes = defaultdict(list)
    for index, item in enumerate(coco.annotations):
        if str(item.image_id) not in images or item.category_id not in categories:
            raise InputError(f"{file}: annotations.{index} names an image or a category that is not listed")
        shapes[str(item.image_id)].append(_shape(item, categories[item.category_id], flagged))
    split, annotations = split_of(file, files.root) or split_named(file.stem), []
    for image in coco.images:
        if (picture := files.picture_named(image.file_name, file)) is None:
            raise InputError(f"{file} lists {image.file_name}, which is nowhere below {files.root}")
        annotations.append(
            upright_annotation(picture, (image.width or 0, image.height or 0), shapes[str(image.id)], file, split)
        )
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


def _shape(item: _Object, category: _Category, flagged: bool) -> Shape:
    parts, (x, y, width, height) = item.segmentation, item.bbox
    single = isinstance(parts, list) and len(parts) == 1 and len(parts[0]) >= 6 and len(parts[0]) % 2 == 0
    points = np.array(parts if single else [x, y, x + width, y + height], float).reshape(-1, 2)
    like = tuple(name for name, value in category.flags.items() if value is True) if flagged else None
    return Shape(category.name.strip(), points, single, bool(item.iscrowd), like)
