"""A bag's messages, from however many files it has and whatever state they are in."""

import heapq
import tempfile
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import zstandard
from mcap.reader import SeekingReader
from rosbags.highlevel import AnyReader
from rosbags.rosbag2 import Reader
from rosbags.typesys import Stores

from fieldbot_core.errors import InputError
from fieldbot_core.pictures import natural_order
from fieldbot_core.schema import read_tree
from fieldbot_tools.recordings.channels import Channel, Raw, mcap_channel, standard_types
from fieldbot_tools.recordings.salvage import salvage

_ENDINGS = (".bag", ".bag.active", ".mcap", ".db3", ".mcap.zstd", ".db3.zstd")
_JITTER_NS = 200_000_000
"""By so much a recorder may write messages out of order."""
Stored = tuple[str, float, Callable[[], Any]]
"""Topic, the time of arrival, and a function that gives the message."""
Part = Callable[[Collection[str]], Iterator[Stored]]
"""Gives one file's messages on those topics."""


def is_bag(path: Path) -> bool:
    return (path / "metadata.yaml").exists() or bool(_files(path))


class BagFiles:
    """MCAP files go through MCAP's own library, since rosbags refuses one that holds anything but ROS 2's messages."""

    def __init__(self, path: Path) -> None:
        self.types: dict[str, str] = {}
        self.counts: Counter[str] = Counter()
        self.notes: list[str] = []
        self._parts: list[tuple[str, Part]] = []
        self._scratch = tempfile.TemporaryDirectory(prefix="fieldbot-")
        files, has_metadata = _files(path), (path / "metadata.yaml").exists()
        is_mcap = any(".mcap" in file.suffixes for file in files)
        failure = self._add_indexed(path) if has_metadata and not is_mcap else "it has no bag files"
        if not failure:
            return
        for file in files:
            unpacked = self._unpacked(file)
            if failure := self._add_indexed(unpacked):
                self._add_scanned(unpacked, file)
        if not self._parts:
            raise InputError(f"cannot read the bag {path}: {failure}")
        if has_metadata and not (is_mcap and _listed_files(path) == {file.name for file in files}):
            self.notes.append("metadata.yaml does not fit the bag's files, so they were read without it.")

    def messages(self, topics: Collection[str]) -> Iterator[Stored]:
        for name, part in self._parts if set(topics) & set(self.counts) else ():
            try:
                yield from part(set(topics) & set(self.counts))
            except Exception as error:  # A damaged file fails in the storage library, with that library's own errors.
                note = f"{name} is damaged part of the way, and was read up to there: {error}"
                if note not in self.notes:
                    self.notes.append(note)

    def first(self, topic: str) -> Any:
        """The topic's first readable message, or None."""
        for _, _, decode in self.messages([topic]):
            with suppress(InputError):
                return decode()
        return None

    def _add_indexed(self, path: Path) -> str | None:
        """Returns why its index cannot be used."""
        is_mcap = path.is_file() and path.suffix == ".mcap"
        try:
            counts = _mcap_counts(path) if is_mcap else _rosbag_counts(path)
        except Exception as error:  # As above.
            return str(error) or type(error).__name__
        self._add(path, partial(_mcap_messages if is_mcap else _rosbag_messages, path), counts)
        return None

    def _add_scanned(self, path: Path, original: Path) -> None:
        counts, latest_ns, in_order, is_whole = Counter[Channel](), 0, True, False
        with suppress(Exception):  # As above.
            for channel, received_ns, _ in salvage(path):
                counts[channel] += 1
                in_order, latest_ns = in_order and received_ns > latest_ns - _JITTER_NS, max(latest_ns, received_ns)
            is_whole = path.suffix == ".mcap"  # The other formats are whole only with their index.
        if not is_whole:
            self.notes.append(
                f"{original.name} is cut short or damaged; {counts.total()} messages were recovered from it."
            )
        if counts or is_whole:
            self._add(path, partial(_scanned_messages if in_order else _merged_messages, path), counts)

    def _add(self, path: Path, part: Part, counts: Counter[Channel]) -> None:
        """Where a topic has ROS's messages and others, the others are passed over."""
        self._parts.append((path.name, part))
        ros_topics = {channel.topic for channel in +counts if channel.is_ros}
        for channel, count in (+counts).items():
            if channel.is_ros or channel.topic not in ros_topics:
                self.types[channel.topic] = channel.kind
                self.counts[channel.topic] += count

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


def _listed_files(folder: Path) -> set[str]:
    try:
        names = read_tree(folder / "metadata.yaml")["rosbag2_bagfile_information"]["relative_file_paths"]
        return {Path(name).name for name in names}
    except (InputError, KeyError, TypeError):
        return set()


@contextmanager
def _opened(path: Path) -> Iterator[AnyReader]:
    reader = AnyReader([path], default_typestore=standard_types(Stores.ROS2_JAZZY))
    if path.is_dir():  # AnyReader goes by the name, and takes a ROS 2 folder called `x.bag` for a ROS 1 file.
        reader.is2, reader.readers = True, [Reader(path)]
    with reader:
        yield reader


def _rosbag_counts(path: Path) -> Counter[Channel]:
    with _opened(path) as reader:
        return sum(
            (Counter({Channel(each.topic, each.msgtype): each.msgcount}) for each in reader.connections), Counter()
        )


def _rosbag_messages(path: Path, topics: Collection[str]) -> Iterator[Stored]:
    with _opened(path) as reader:
        wanted = [connection for connection in reader.connections if connection.topic in topics]
        for connection, received_ns, raw in reader.messages(wanted) if wanted else ():
            yield connection.topic, received_ns * 1e-9, partial(_decoded, reader.deserialize, raw, connection.msgtype)


def _mcap_counts(file: Path) -> Counter[Channel]:
    """Every part of an MCAP file's summary is optional."""
    with file.open("rb") as stream:
        summary = SeekingReader(stream).get_summary()
    if not (summary and summary.chunk_indexes and summary.statistics and summary.statistics.channel_message_counts):
        raise InputError("it has no index")
    counts = Counter[Channel]()
    for number, count in summary.statistics.channel_message_counts.items():
        channel = summary.channels[number]
        counts[mcap_channel(channel, summary.schemas[channel.schema_id] if channel.schema_id else None)] += count
    return counts


def _mcap_messages(file: Path, topics: Collection[str]) -> Iterator[Stored]:
    with file.open("rb") as stream:
        found = SeekingReader(stream).iter_messages(topics)
        raws = ((mcap_channel(channel, schema), message.log_time, message.data) for schema, channel, message in found)
        yield from _stored(raws, topics)


def _scanned_messages(file: Path, topics: Collection[str]) -> Iterator[Stored]:
    with suppress(Exception):  # Its damage has a note already.
        yield from _stored(salvage(file), topics)


def _merged_messages(file: Path, topics: Collection[str]) -> Iterator[Stored]:
    """For a file that was written topic by topic."""
    return iter(heapq.merge(*(_scanned_messages(file, [topic]) for topic in sorted(topics)), key=lambda each: each[1]))


def _stored(raws: Iterator[Raw], topics: Collection[str]) -> Iterator[Stored]:
    for channel, received_ns, raw in raws:
        if channel.topic in topics and channel.is_ros:
            yield channel.topic, received_ns * 1e-9, partial(_decoded, channel.deserialise, raw, channel.kind)


def _decoded(deserialise: Callable[[bytes, str], Any], raw: bytes, kind: str) -> Any:
    try:
        if raw[:4] == zstandard.FRAME_HEADER:  # Compressed by message, which only metadata.yaml would have told.
            raw = zstandard.decompress(raw)
        return deserialise(raw, kind)
    except Exception as error:  # As above.
        raise InputError(f"a {kind} message is damaged") from error
