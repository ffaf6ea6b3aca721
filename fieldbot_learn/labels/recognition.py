"""Finds out what kind of labels a folder holds, and reads them."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from fieldbot_core.errors import InputError
from fieldbot_learn.labels.annotation import Annotation
from fieldbot_learn.labels.coco import read_coco
from fieldbot_learn.labels.files import Files
from fieldbot_learn.labels.json_files import read_json
from fieldbot_learn.labels.labelme import read_labelme
from fieldbot_learn.labels.parts import read_parts
from fieldbot_learn.labels.voc import read_voc
from fieldbot_learn.labels.yolo import read_yolo, root_of


class NoLabelsError(InputError):
    pass


@dataclass(frozen=True)
class LabelSet:
    format: str
    annotations: list[Annotation]
    unlabelled: int
    """Pictures that no label file mentions. They may just not have been done yet, so they are left out."""

    def part(self, split: str | None, source: Path) -> list[Annotation]:
        """A set that is not split serves whole. `val` is the test part where there is no other."""
        splits = {annotation.split for annotation in self.annotations}
        if split is None or splits == {None}:
            return self.annotations
        if split == "val" and "val" not in splits:
            split = "test"
        if split not in splits and len(splits) > 1:
            raise InputError(f"{source} has no {split} part; name the folder of the part that you mean")
        return [annotation for annotation in self.annotations if annotation.split == split or len(splits) == 1]


def read_label_set(path: Path) -> LabelSet:
    """`path` is a set's folder, the folder of one of its parts, a COCO file or YOLO's data.yaml."""
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if path.is_file() and path.suffix.lower() == ".json":
        files = Files(path.parent.parent if path.parent.name.lower() == "annotations" else path.parent)
        found = _read_json(files, [path])
    elif path.is_file() and path.suffix.lower() in (".yaml", ".yml"):
        files = Files(root_of(path))
        found = {"yolo": read_yolo(files, path)}
    else:
        files = Files(path if path.is_dir() else path.parent)
        found = {"yolo": read_yolo(files)}
        if path.is_dir():
            found |= _read_json(files, files.ending(".json")) | {"voc": read_voc(files)}
    kinds = [kind for kind, annotations in found.items() if annotations]
    if not kinds:
        raise NoLabelsError(f"{path} holds no pictures with VOC, YOLO, COCO or LabelMe labels")
    if len(kinds) > 1:
        raise InputError(
            f"{path} holds both {kinds[0]} and {kinds[1]} labels; keep one kind, or name a COCO file or data.yaml"
        )
    annotations = found[kinds[0]]
    if kinds[0] in ("voc", "labelme"):
        parts = read_parts(files)
        annotations = [replace(each, split=parts.of(each.picture, each.split)) for each in annotations]
    counts = Counter(annotation.picture for annotation in annotations)
    picture, times = counts.most_common(1)[0]
    if times > 1:
        raise InputError(f"{picture} is labelled {times} times below {path}; keep one label file, or name it")
    return LabelSet(kinds[0], annotations, len(set(files.pictures) - set(counts)))


def _read_json(files: Files, candidates: list[Path]) -> dict[str, list[Annotation]]:
    found: dict[str, list[Annotation]] = {"coco": [], "labelme": []}
    for file in candidates:
        tree = read_json(file)
        if isinstance(tree, dict) and "shapes" in tree:
            found["labelme"].append(read_labelme(file, tree, files))
        elif (
            isinstance(tree, dict) and "images" in tree and not file.name.startswith(("captions_", "person_keypoints_"))
        ):
            found["coco"] += read_coco(file, tree, files)
    return found
