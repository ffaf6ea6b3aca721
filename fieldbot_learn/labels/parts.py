"""Which pictures are for training, validation and test, where a set says so in lists."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from fieldbot_core.errors import InputError
from fieldbot_core.pictures import is_picture
from fieldbot_core.schema import read_text, read_tree
from fieldbot_learn.labels.files import MAX_LABEL_BYTES, Files, fold, split_named, split_of

_LIST_NAME = re.compile(r"(autosplit_)?(train|val|test)(val|id|idation|ing)?[0-9]*(_list)?")
"""Not VOC's lists for one class, such as `person_val`, which name every picture."""
_PART_KEY = re.compile(r"train|val|valid|validation|test")


@dataclass(frozen=True)
class Parts:
    listed: Mapping[Path, str]
    names: frozenset[str]
    """The parts that have a list."""

    def of(self, picture: Path, by_folder: str | None) -> str | None:
        """A list says all that is in its part, whatever the folders are called."""
        return self.listed.get(picture) or (None if by_folder in self.names else by_folder)


def read_parts(files: Files, config: Path | None = None) -> Parts:
    """From YOLO's `config` or Darknet's `.data` file, and otherwise from lists that are named after their part."""
    found = _declared(files, config) or _named_lists(files)
    # What is scored is never trained on.
    listed = {picture: part for part in ("train", "test", "val") for picture in found.get(part, ())}
    return Parts(listed, frozenset(found))


def _declared(files: Files, config: Path | None) -> dict[str, list[Path]]:
    if config:
        entries = read_tree(config)
    elif config := next((file for file in files.ending(".data") if file.stat().st_size < 10_000), None):
        entries = dict(re.findall(r"(?m)^\s*(\w+)\s*=\s*(.*\S)", config.read_text("utf-8-sig", "replace")))
    else:
        return {}
    found: dict[str, list[Path]] = {}
    bases = [config.parent / str(entries.get("path") or ""), config.parent, files.root]
    for key, value in entries.items():
        if value and _PART_KEY.fullmatch(str(key).lower()) and (part := split_named(key)):
            for entry in map(str, value if isinstance(value, list) else [value]):
                if pictures := _pictures_at(entry, bases, files):
                    found.setdefault(part, []).extend(pictures)
                elif found.get(part) or (part != "test" and not _has_folder_parts(files)):
                    raise InputError(
                        f"{config} gives {entry} for {key}, but no picture below {files.root} is in that; "
                        "mend the path, or remove it"
                    )
    return found


def _has_folder_parts(files: Files) -> bool:
    return any(split_of(picture, files.root) for picture in files.pictures)


def _pictures_at(entry: str, bases: Sequence[Path], files: Files) -> list[Path]:
    """The path may be from another computer or another working folder, so its longest ending that exists counts."""
    steps = Path(entry.replace("\\", "/")).parts
    for start in range(len(steps) or 1):
        if any(map(split_named, steps[-2:])) and not any(map(split_named, steps[start:])):
            break  # `train/images` must not shrink to an `images` that holds every part.
        for place in (base.joinpath(*steps[start:]) for base in bases):
            if place.is_dir() and (pictures := files.pictures_below(place)):
                return pictures
            if place.is_file() and place.suffix.lower() == ".txt":
                return _listed(place, files)
    return []


def _named_lists(files: Files) -> dict[str, list[Path]]:
    lists = [file for file in files.ending(".txt") if _LIST_NAME.fullmatch(fold(file.stem))]
    for folder in ("main", "segmentation", "imagesets"):  # VOC's tasks divide the same pictures differently.
        if chosen := [file for file in lists if fold(file.parent.name) == folder]:
            break
    else:
        chosen = [file for file in lists if not files.pictures_called(file.stem)]
    found: dict[str, list[Path]] = {}
    for file in chosen:
        if (part := split_named(fold(file.stem).replace("trainval", "train"))) and (pictures := _listed(file, files)):
            found.setdefault(part, []).extend(pictures)
    return found


def _listed(listing: Path, files: Files) -> list[Path]:
    """A line is a picture's path or its bare name. Pictures that have been deleted since are passed over."""
    pictures = []
    for line in filter(None, map(str.strip, read_text(listing, MAX_LABEL_BYTES).splitlines())):
        for name in (line, line.split()[0]):  # Some lists go on with the label's file, or a flag.
            if picture := files.picture_named(name if is_picture(Path(name)) else f"{name}.jpg", listing):
                # A namesake in another part's folder is another picture.
                named = split_of(Path(*Path(name.replace("\\", "/")).parts[-3:]), Path())
                if named is None or split_of(picture, files.root) in (named, None):
                    pictures.append(picture)
                break
    return pictures
