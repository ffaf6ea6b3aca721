"""LabelMe's JSON: one file a picture, which may have the picture inside."""

import base64
import io
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

from fieldbot_core.errors import InputError
from fieldbot_core.pictures import decode_picture
from fieldbot_core.values import Pixels
from fieldbot_learn.labels.annotation import Annotation, Shape, mask_shape, upright_annotation
from fieldbot_learn.labels.files import Files, split_of
from fieldbot_learn.labels.json_files import parse, read_json
from fieldbot_learn.labels.regions import traced


class _Shape(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)
    label: str
    points: list[tuple[FiniteFloat, FiniteFloat]] = Field(min_length=1)
    shape_type: str | None = None
    group_id: str | None = None
    mask: str | None = None
    """A PNG of the box that the points span."""


class LabelMe(BaseModel):
    shapes: list[_Shape]
    imagePath: str | None = None
    imageData: str | None = None
    imageWidth: int | None = None
    imageHeight: int | None = None


def read_labelme(file: Path, tree: Any, files: Files) -> Annotation:
    """A picture of the file's own name comes first: renaming the pair leaves `imagePath` behind."""
    content = parse(LabelMe, tree, file)
    shapes = [shape for each in content.shapes if (shape := _shape(each, file))]
    split = split_of(file, files.root)
    picture = files.picture_named(file.name, file) or files.picture_named(content.imagePath or "", file)
    if picture:
        return upright_annotation(picture, (content.imageWidth or 0, content.imageHeight or 0), shapes, file, split)
    height, width = embedded_picture(file).shape[:2]
    return Annotation(file, (width, height), shapes, split)


def embedded_picture(file: Path) -> Pixels:
    content = parse(LabelMe, read_json(file), file)
    if not content.imageData:
        raise InputError(f"{file} labels {content.imagePath}, which is missing")
    return _decoded(content.imageData, f"the picture inside {file}")


def write_labelme(annotation: Annotation) -> None:
    shapes = [
        {
            "label": shape.label,
            "points": shape.points.round(1).tolist(),
            "shape_type": "polygon" if shape.is_outline else "rectangle",
            "group_id": None,
            "flags": {},
        }
        for shape in annotation.shapes
    ]
    content: dict[str, Any] = {
        "version": "5.4.1",
        "flags": {},
        "shapes": shapes,
        "imagePath": annotation.picture.name,
        "imageData": None,
    }
    size = {"imageWidth": annotation.size[0], "imageHeight": annotation.size[1]}
    annotation.picture.with_suffix(".json").write_text(json.dumps(content | size, indent=2))


def _decoded(text: str, source: str) -> Pixels:
    try:
        return decode_picture(io.BytesIO(base64.b64decode(text)), source)
    except ValueError as error:
        raise InputError(f"{source} is damaged") from error


def _shape(given: _Shape, file: Path) -> Shape | None:
    """None for a mask that is empty."""
    points, label, kind = np.array(given.points), given.label.strip(), given.shape_type or "polygon"
    if kind == "mask":
        if not given.mask:
            raise InputError(f"{file} has a shape of type mask without its mask; draw {label} again")
        left, top = map(int, points.min(axis=0))
        if not (region := traced(_decoded(given.mask, f"a mask of {label} in {file}").max(axis=2), (left, top))):
            return None
        shape = mask_shape(label, region)
    elif kind == "circle" and len(points) == 2:
        bearings = np.linspace(0, 2 * np.pi, 32, endpoint=False)
        rim = np.linalg.norm(points[1] - points[0]) * np.column_stack([np.cos(bearings), np.sin(bearings)])
        shape = Shape(label, points[0] + rim, is_outline=True)
    elif kind in ("line", "linestrip", "point", "points"):
        shape = Shape(label, points, regions=())
    else:
        shape = Shape(label, points, kind in ("polygon", "oriented_rectangle", "rotation") and len(points) > 2)
    return replace(shape, ignored=label == "__ignore__", group=given.group_id)
