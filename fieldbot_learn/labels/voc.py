"""Pascal VOC's XML, as LabelImg saves it."""

from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from fieldbot_core.errors import InputError
from fieldbot_core.values import Floats
from fieldbot_learn.labels.annotation import Annotation, Shape, polygon_shape, upright_annotation
from fieldbot_learn.labels.files import Files, check_size, split_of

_CORNERS = ("xmin", "ymin", "xmax", "ymax")


def read_voc(files: Files) -> list[Annotation]:
    annotations = []
    for file in files.ending(".xml"):
        check_size(file)
        try:
            root = ElementTree.parse(file).getroot()
        except (ElementTree.ParseError, ValueError, LookupError) as error:
            raise InputError(f"{file} is not valid XML in UTF-8: {error}") from error
        if root.tag == "annotations":
            raise InputError(f"{file} is in CVAT's own format; export the task as COCO 1.0")
        if root.tag == "annotation":
            annotations.append(_annotation(root, file, files))
    return annotations


def write_voc(annotation: Annotation) -> None:
    root = ElementTree.Element("annotation")
    _add(root, filename=annotation.picture.name)
    _add(ElementTree.SubElement(root, "size"), width=annotation.size[0], height=annotation.size[1], depth=3)
    for shape in annotation.shapes:
        item = ElementTree.SubElement(root, "object")
        _add(item, name=shape.label, difficult=int(shape.ignored))
        _add(ElementTree.SubElement(item, "bndbox"), **dict(zip(_CORNERS, map(round, shape.corners), strict=True)))
    ElementTree.ElementTree(root).write(annotation.picture.with_suffix(".xml"), "utf-8")


def _add(parent: ElementTree.Element, **values: object) -> None:
    for tag, value in values.items():
        ElementTree.SubElement(parent, tag).text = str(value)


def _annotation(root: ElementTree.Element, file: Path, files: Files) -> Annotation:
    """A picture of the file's own name comes first: renaming the pair leaves `filename` behind."""
    picture = files.picture_named(file.name, file) or files.picture_named(root.findtext("filename", "").strip(), file)
    if picture is None:
        raise InputError(f"{file} has no picture of the same name below {files.root}")
    shapes = []
    for item in root.findall("object"):
        if not (label := item.findtext("name", "").strip()):
            raise InputError(f"{file} has an object without a name")
        if polygons := [points for each in item.findall("polygon") if len(points := _polygon(each, file)) > 2]:
            shape = polygon_shape(label, polygons)
        else:
            shape = Shape(label, np.reshape([_number(item, f"bndbox/{corner}", file) for corner in _CORNERS], (2, 2)))
        shapes.append(replace(shape, ignored=item.findtext("difficult", "").strip() == "1"))
    width, height = (
        round(_number(root, tag, file)) if root.findtext(tag) else 0 for tag in ("size/width", "size/height")
    )
    return upright_annotation(picture, (width, height), shapes, file, split_of(file, files.root))


def _polygon(polygon: ElementTree.Element, file: Path) -> Floats:
    """Roboflow writes `x1`, `y1`, `x2` and so on; others write a `pt` for each point."""
    if points := polygon.findall("pt"):
        return np.array([[_number(point, axis, file) for axis in "xy"] for point in points])
    numbers = range(1, sum(child.tag.startswith("x") for child in polygon) + 1)
    return np.array([[_number(polygon, f"{axis}{number}", file) for axis in "xy"] for number in numbers])


def _number(element: ElementTree.Element, tag: str, file: Path) -> float:
    try:
        return float(np.asarray_chkfinite(float(element.findtext(tag, ""))))
    except ValueError as error:
        raise InputError(f"{file}: {tag} is {element.findtext(tag)!r}, not a number") from error
