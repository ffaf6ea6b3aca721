"""A bag's messages, from however many files it has and whatever state they are in."""

import tempfile
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import zstandard
from rosbags.highlevel import AnyReader
from rosbags.rosbag2 import Reader
from rosbags.typesys import Stores, get_typestore

from fieldbot_core.errors import InputError
from fieldbot_core.pictures import natural_order
from fieldbot_tools.recordings.salvage import salvage

_ENDINGS = (".bag", ".bag.active", ".mcap", ".db3", ".mcap.zstd", ".db3.zstd")
_typestore = cache(get_typestore)
Stored = tuple[str, float, Callable[[], Any]]
"""Topic, the time of arrival, and a function that gives the message."""


def is_bag(path: Path) -> bool:
    return (path / "metadata.yaml").exists() or bool(_files(path))


class BagFiles:
    def __init__(self, path: Path) -> None:
        self.types: dict[str, str] = {}
        self.counts: Counter[str] = Counter()
        self.notes: list[str] = []
        self._parts: list[tuple[Path, bool]] = []
        """Each with whether it is whole."""
        self._scratch = tempfile.TemporaryDirectory(prefix="fieldbot-")
        failure = self._add_whole(path) if (path / "metadata.yaml").exists() else "it has no bag files"
        if failure:
            for file in _files(path):
                unpacked = self._unpacked(file)
                if failure := self._add_whole(unpacked):
                    self._add_salvaged(unpacked, file)
            if not self._parts:
                raise InputError(f"cannot read the bag {path}: {failure}")
            if path.is_dir() and (path / "metadata.yaml").exists():
                self.notes.append("metadata.yaml does not fit the bag's files, so they were read without it.")

    def messages(self, topics: Collection[str]) -> Iterator[Stored]:
        for part, whole in self._parts if set(topics) & set(self.counts) else ():
            if not whole:
                for topic, kind, received_ns, raw in salvage(part):
                    if topic in topics:
                        yield topic, received_ns * 1e-9, partial(_decoded, partial(_deserialise, part), raw, kind)
                continue
            try:
                with _opened(part) as reader:
                    wanted = [connection for connection in reader.connections if connection.topic in topics]
                    for connection, received_ns, raw in reader.messages(wanted) if wanted else ():
                        decode = partial(_decoded, reader.deserialize, raw, connection.msgtype)
                        yield connection.topic, received_ns * 1e-9, decode
            except Exception as error:  # A damaged file fails in the storage library, with that library's own errors.
                if (
                    note := f"{part.name} is damaged part of the way, and was read up to there: {error}"
                ) not in self.notes:
                    self.notes.append(note)

    def first(self, topic: str) -> Any:
        """The topic's first readable message, or None."""
        for _, _, decode in self.messages([topic]):
            with suppress(InputError):
                return decode()
        return None

    def _add_whole(self, part: Path) -> str | None:
        """Returns why it cannot be opened."""
        try:
            with _opened(part) as reader:
                counts = [(each.topic, each.msgtype, each.msgcount) for each in reader.connections if each.msgcount]
        except Exception as error:  # As above.
            return str(error) or type(error).__name__
        self._add(part, True, counts)
        return None

    def _add_salvaged(self, part: Path, original: Path) -> None:
        counts = Counter((topic, kind) for topic, kind, _, _ in salvage(part))
        self.notes.append(f"{original.name} is cut short or damaged; {counts.total()} messages were recovered from it.")
        if counts:
            self._add(part, False, [(*key, count) for key, count in counts.items()])

    def _add(self, part: Path, whole: bool, counts: list[tuple[str, str, int]]) -> None:
        self._parts.append((part, whole))
        for topic, kind, count in counts:
            self.types[topic] = kind
            self.counts[topic] += count

    def _unpacked(self, file: Path) -> Path:
        if file.suffix != ".zstd":
            return file
        unpacked = Path(self._scratch.name) / file.stem
        with file.open("rb") as source, unpacked.open("wb") as target, suppress(zstandard.ZstdError):
            zstandard.ZstdDecompressor().copy_stream(source, target)
        return unpacked


def _files(path: Path) -> list[Path]:
    """While a file is being compressed, both forms are there."""
    files = sorted(path.iterdir(), key=natural_order) if path.is_dir() else [path]
    files = [file for file in files if file.name.endswith(_ENDINGS) and file.is_file() and file.name[0] != "."]
    return [file for file in files if file.with_suffix("") not in files]


@contextmanager
def _opened(path: Path) -> Iterator[AnyReader]:
    reader = AnyReader([path], default_typestore=_typestore(Stores.ROS2_JAZZY))
    if path.is_dir():  # AnyReader goes by the name, and takes a ROS 2 folder called `x.bag` for a ROS 1 file.
        reader.is2, reader.readers = True, [Reader(path)]
    with reader:
        yield reader


def _deserialise(file: Path, raw: bytes, kind: str) -> Any:
    if file.suffix in (".bag", ".active"):
        return _typestore(Stores.ROS1_NOETIC).deserialize_ros1(raw, kind)
    return _typestore(Stores.ROS2_JAZZY).deserialize_cdr(raw, kind)


def _decoded(deserialise: Callable[[bytes, str], Any], raw: bytes, kind: str) -> Any:
    try:
        if raw[:4] == zstandard.FRAME_HEADER:  # Compressed by message, which only metadata.yaml would have told.
            raw = zstandard.decompress(raw)
        return deserialise(raw, kind)
    except Exception as error:  # As above.
        raise InputError(f"a {kind} message is damaged") from error
