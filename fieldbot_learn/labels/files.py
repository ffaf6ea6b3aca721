"""The files of a data set, and the picture that a label file means."""

import os
import re
import unicodedata
from collections import defaultdict
from pathlib import Path

from fieldbot_core.errors import InputError
from fieldbot_core.pictures import natural_order, pictures_among

MAX_FILES, MAX_LABEL_BYTES = 2_000_000, 500_000_000
_SPLIT = re.compile(r"(?:^|[_. -])(train|val|test)(?:id|idation|ing)?[0-9]*(?:$|[_. -])")


class Files:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.pictures: list[Path] = []
        self._by_suffix: dict[str, list[Path]] = defaultdict(list)
        self._pictures: dict[str, list[Path]] = defaultdict(list)
        count, visited = 0, set()
        for folder, children, names in os.walk(root, followlinks=True):
            visited.add(os.path.realpath(folder))
            children[:] = sorted(
                name
                for name in children
                if not name.startswith((".", "__MACOSX")) and os.path.realpath(Path(folder, name)) not in visited
            )
            if (count := count + len(names)) > MAX_FILES:
                raise InputError(f"{root} holds over {MAX_FILES:,} files; name the data set's own folder")
            files = sorted((Path(folder, name) for name in names if not name.startswith(".")), key=natural_order)
            self.pictures += pictures_among(files)
            for file in files:
                self._by_suffix[file.suffix.lower()].append(file)
        for picture in self.pictures:
            self._pictures[fold(picture.stem)].append(picture)

    def pictures_below(self, folder: Path) -> list[Path]:
        real = folder.resolve()
        inside = {
            parent
            for parent in {picture.parent for picture in self.pictures}
            if any(each.resolve() == real for each in (parent, *parent.parents) if each.is_relative_to(self.root))
        }
        return [picture for picture in self.pictures if picture.parent in inside]

    def pictures_called(self, stem: str) -> list[Path]:
        return self._pictures.get(fold(stem), [])

    def ending(self, *suffixes: str) -> list[Path]:
        return [file for suffix in suffixes for file in self._by_suffix[suffix]]

    def picture_named(self, name: str, source: Path) -> Path | None:
        """`name` may be a path on another machine. Of pictures with its stem, the one nearest to it and to `source`."""
        named = Path(fold(name.replace("\\", "/")))

        def closeness(picture: Path) -> tuple[int, ...]:
            parts = Path(fold(str(picture))).parts
            return (
                picture == source.parent / name.replace("\\", "/"),
                sum(parts[-count:] == named.parts[-count:] for count in range(1, len(named.parts) + 1)),
                picture.parent == source.parent,
                split_of(picture, self.root) == split_of(source, self.root),
                picture.parent.name.lower() in ("images", "jpegimages"),
                len(set(picture.parent.parts) & set(source.parent.parts)),
            )

        found = self.pictures_called(named.stem)
        found = sorted(found, key=closeness, reverse=True) if len(found) > 1 else found
        if len(found) > 1 and closeness(found[0]) == closeness(found[1]):
            raise InputError(f"{source} may mean {found[0]} or {found[1]}; rename one of them")
        return found[0] if found else None


def fold(text: str) -> str:
    """As file names compare on Windows and macOS."""
    return unicodedata.normalize("NFC", text).casefold()


def split_of(file: Path, root: Path) -> str | None:
    """`train`, `val` or `test`, where a folder below the root is named so."""
    folders = file.relative_to(root).parts[:-1] if file.is_relative_to(root) else ()
    return next(filter(None, map(split_named, folders)), None)


def split_named(name: str) -> str | None:
    return match.group(1) if (match := _SPLIT.search(name.lower())) else None


def check_size(file: Path) -> None:
    if file.stat().st_size > MAX_LABEL_BYTES:
        raise InputError(f"{file} is over the limit of {MAX_LABEL_BYTES // 10**6} MB; split it")
