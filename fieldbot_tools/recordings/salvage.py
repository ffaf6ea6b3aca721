"""Reads a bag file from its start, without the index: it has none, or a power cut kept it from being written."""

import bz2
import io
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import BinaryIO

import lz4.frame
from mcap import records
from mcap.stream_reader import StreamReader

from fieldbot_tools.recordings.channels import Channel, Raw, mcap_channel

_MAX_RECORD_BYTES = 1_000_000_000
_ROS1_MESSAGE, _ROS1_CHUNK, _ROS1_CONNECTION = b"\x02", b"\x05", b"\x07"


def salvage(file: Path) -> Iterator[Raw]:
    """Fails at the damage, if there is any, with the storage library's own error."""
    return (_mcap if ".mcap" in file.suffixes else _sqlite if ".db3" in file.suffixes else _ros1)(file)


def _mcap(file: Path) -> Iterator[Raw]:
    schemas: dict[int, records.Schema] = {}
    channels: dict[int, Channel] = {}
    with file.open("rb") as stream:
        for record in StreamReader(stream, record_size_limit=_MAX_RECORD_BYTES).records:
            if isinstance(record, records.Schema):
                schemas[record.id] = record
            elif isinstance(record, records.Channel):
                channels[record.id] = mcap_channel(record, schemas.get(record.schema_id))
            elif isinstance(record, records.Message):
                yield channels[record.channel_id], record.log_time, record.data


def _sqlite(file: Path) -> Iterator[Raw]:
    with closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True)) as database:
        database.execute("PRAGMA writable_schema = ON")  # Otherwise SQLite refuses a file shorter than it claims.
        topics = {row[0]: Channel(*row[1:]) for row in database.execute("SELECT id, name, type FROM topics")}
        for topic, stamp_ns, data in database.execute("SELECT topic_id, timestamp, data FROM messages NOT INDEXED"):
            yield topics[topic], stamp_ns, data


def _ros1(file: Path) -> Iterator[Raw]:
    connections: dict[bytes, Channel] = {}
    with file.open("rb") as stream:
        stream.readline(16)
        for header, data in _ros1_records(stream):
            if header["op"] == _ROS1_CONNECTION:
                fields = _ros1_fields(data)
                kind = fields["type"].decode().replace("/", "/msg/")
                definition = fields.get("message_definition", b"")
                connections[header["conn"]] = Channel(header["topic"].decode(), kind, "ros1", definition)
            elif header["op"] == _ROS1_MESSAGE:
                seconds, nanoseconds = struct.unpack("<II", header["time"])
                yield connections[header["conn"]], seconds * 10**9 + nanoseconds, data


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
