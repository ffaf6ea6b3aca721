"""Reads a bag file from its start, without the index that a power cut kept from being written."""

import bz2
import io
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import BinaryIO

import lz4.frame
from mcap.records import Channel, Message, Schema
from mcap.stream_reader import StreamReader

Raw = tuple[str, str, int, bytes]
"""Topic, type, the time of arrival in nanoseconds, and the serialised message."""
_MAX_RECORD_BYTES = 1_000_000_000
_ROS1_MESSAGE, _ROS1_CHUNK, _ROS1_CONNECTION = b"\x02", b"\x05", b"\x07"


def salvage(file: Path) -> Iterator[Raw]:
    """Ends quietly at the damage."""
    read = _mcap if ".mcap" in file.suffixes else _sqlite if ".db3" in file.suffixes else _ros1
    try:
        yield from read(file)
    except Exception:  # Each storage library has its own errors for bytes that make no sense.
        return


def _mcap(file: Path) -> Iterator[Raw]:
    types: dict[int, str] = {}
    channels: dict[int, tuple[str, str]] = {}
    with file.open("rb") as stream:
        for record in StreamReader(stream, record_size_limit=_MAX_RECORD_BYTES).records:
            if isinstance(record, Schema):
                types[record.id] = record.name
            elif isinstance(record, Channel):
                channels[record.id] = record.topic, types.get(record.schema_id, "")
            elif isinstance(record, Message):
                yield *channels[record.channel_id], record.log_time, record.data


def _sqlite(file: Path) -> Iterator[Raw]:
    with closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True)) as database:
        database.execute("PRAGMA writable_schema = ON")  # Otherwise SQLite refuses a file shorter than it claims.
        topics = {row[0]: row[1:] for row in database.execute("SELECT id, name, type FROM topics")}
        for topic, stamp_ns, data in database.execute("SELECT topic_id, timestamp, data FROM messages NOT INDEXED"):
            yield topics[topic][0], topics[topic][1], stamp_ns, data


def _ros1(file: Path) -> Iterator[Raw]:
    connections: dict[bytes, tuple[str, str]] = {}
    with file.open("rb") as stream:
        stream.readline(16)
        for header, data in _ros1_records(stream):
            if header["op"] == _ROS1_CONNECTION:
                kind = _ros1_fields(data)["type"].decode().replace("/", "/msg/")
                connections[header["conn"]] = header["topic"].decode(), kind
            elif header["op"] == _ROS1_MESSAGE:
                seconds, nanoseconds = struct.unpack("<II", header["time"])
                yield *connections[header["conn"]], seconds * 10**9 + nanoseconds, data


def _ros1_records(stream: BinaryIO) -> Iterator[tuple[dict[str, bytes], bytes]]:
    """An uncompressed chunk is read through, since its length is filled in last."""
    while stream.read(1):
        stream.seek(-1, io.SEEK_CUR)
        header = _ros1_fields(_ros1_block(stream))
        if header["op"] != _ROS1_CHUNK:
            yield header, _ros1_block(stream)
        elif header["compression"] == b"none":
            stream.read(4)
        else:
            unpack = bz2.decompress if header["compression"] == b"bz2" else lz4.frame.decompress
            yield from _ros1_records(io.BytesIO(unpack(_ros1_block(stream))))


def _ros1_block(stream: BinaryIO) -> bytes:
    (size,) = struct.unpack("<I", stream.read(4))
    if size > _MAX_RECORD_BYTES or len(block := stream.read(size)) < size:
        raise EOFError
    return block


def _ros1_fields(block: bytes) -> dict[str, bytes]:
    stream, fields = io.BytesIO(block), {}
    while stream.tell() < len(block):
        name, _, value = _ros1_block(stream).partition(b"=")
        fields[name.decode()] = value
    return fields
