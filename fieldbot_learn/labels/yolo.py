"""YOLO's text files, in the layouts of Ultralytics, Roboflow, Darknet and LabelImg."""

from pathlib import Path

import numpy as np

from fieldbot_core.errors import InputError
from fieldbot_core.pictures import picture_header
from fieldbot_core.schema import read_text, read_tree
from fieldbot_learn.labels.annotation import Annotation, Shape
from fieldbot_learn.labels.files import Files, fold, split_of
from fieldbot_learn.labels.parts import read_parts

_NAME_FILES = ("data.yaml", "*.y*ml", "*.names", "_darknet.labels", "classes.txt", "labels/classes.txt")
"""In order of trust."""


def root_of(config: Path) -> Path:
    """The folder of the set that a data.yaml describes."""
    named = config.parent / str(read_tree(config).get("path") or "")
    return (
        named.resolve()
        if named.is_dir() and not named.resolve().is_relative_to(config.parent.resolve())
        else config.parent
    )


def read_yolo(files: Files, config: Path | None = None) -> list[Annotation]:
    """A picture without a text file shows nothing, as YOLO has it, if others of its folder or list have one."""
    texts = {fold(str(file.with_suffix(""))): file for file in files.ending(".txt")}
    pairs = [(picture, texts.get(_key(picture, True)) or texts.get(_key(picture, False))) for picture in files.pictures]
    if not any(text for _, text in pairs):
        return []
    near = next(text for _, text in pairs if text).parent
    source = config if config and _read_names(config)[0] else _names_file(near, files.root)
    names, keypoints = _read_names(source)
    # The parts of a data.yaml above the root are not those of this folder.
    is_own = source.suffix.endswith("ml") and source.is_relative_to(files.root)
    parts = read_parts(files, config or (source if is_own else None))
    folders = {picture.parent for picture, text in pairs if text}
    lists = {parts.listed.get(picture) for picture, text in pairs if text} - {None}
    pairs = [pair for pair in pairs if pair[0].parent in folders or parts.listed.get(pair[0]) in lists]
    annotations = []
    for picture, text in pairs:
        size, shapes = picture_header(picture)[0], []
        for number, line in enumerate(read_text(text).splitlines() if text else [], 1):
            if words := line.split():
                shapes.append(_shape(words[:5] if keypoints else words, names, size, f"{text}, line {number}"))
        annotations.append(Annotation(picture, size, shapes, parts.of(picture, split_of(picture, files.root))))
    return annotations


def _key(picture: Path, in_labels: bool) -> str:
    parts = list(Path(fold(str(picture.with_suffix("")))).parts)
    if in_labels and (places := [index for index, part in enumerate(parts[:-1]) if part in ("images", "jpegimages")]):
        parts[places[-1]] = "labels"
    return str(Path(*parts))


def _names_file(start: Path, root: Path) -> Path:
    """A split's folder has it one above its root."""
    folders = [folder for folder in (start, *start.parents) if folder.is_relative_to(root)] + [root.absolute().parent]
    for pattern in _NAME_FILES:
        for folder in folders:
            found = {file: read for file in sorted(folder.glob(pattern)) if (read := _read_names(file))[0]}
            if len(set(map(str, found.values()))) > 1:
                raise InputError(
                    f"{' and '.join(map(str, found))} name different classes; call the right one data.yaml"
                )
            if found:
                return next(iter(found))
    raise InputError(f"{root} has YOLO labels but no class names; add data.yaml, obj.names or classes.txt")


def _read_names(file: Path) -> tuple[dict[int, str], bool]:
    """The class names, and whether lines end in keypoints."""
    if file.name.startswith("."):
        return {}, False
    if not file.suffix.endswith("ml"):
        return {index: name.strip() for index, name in enumerate(read_text(file).rstrip().splitlines())}, False
    tree = read_tree(file)
    names = tree.get("names", [])
    try:
        pairs = enumerate(names) if isinstance(names, list) else names.items()
        return {int(index): str(name).strip() for index, name in pairs}, "kpt_shape" in tree
    except (AttributeError, ValueError) as error:
        raise InputError(f"{file}: names must be a list, or lines of `number: name`") from error


def _shape(words: list[str], names: dict[int, str], size: tuple[int, int], place: str) -> Shape:
    try:
        class_id, *values = np.asarray_chkfinite(list(map(float, words))).tolist()
    except ValueError as error:
        raise InputError(f"{place} must be numbers with decimal points, but is {' '.join(words)[:60]!r}") from error
    if class_id not in names:
        raise InputError(f"{place} has class {words[0]}, but only {len(names)} classes are named")
    if len(values) % 2:
        values.pop()  # A prediction's score.
    if len(values) < 4 or max(map(abs, values)) > 2:
        raise InputError(f"{place} must be a class, then x, y, width and height as shares of the picture")
    points = np.reshape(values, (-1, 2))
    if len(points) == 2:
        points = points[0] + np.array([[-0.5], [0.5]]) * points[1]
    return Shape(names[class_id], points * size, len(points) > 2)
