"""Writes plain message fields to a ROS 2 bag in MCAP, without ROS."""

import shutil
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.interfaces import (
    Connection,
    Nodetype,
    Qos,
    QosDurability,
    QosHistory,
    QosLiveliness,
    QosReliability,
    QosTime,
)
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from fieldbot_machine.ros.forms import type_of
from fieldbot_machine.ros.outgoing import Fields

_TYPES = get_typestore(Stores.ROS2_JAZZY)
_UNSET = QosTime(0, 0)
_LATCHED = Qos(
    QosHistory.KEEP_LAST,
    1,
    QosReliability.RELIABLE,
    QosDurability.TRANSIENT_LOCAL,
    _UNSET,
    _UNSET,
    QosLiveliness.AUTOMATIC,
    _UNSET,
    False,
)


class BagWriter:
    def __init__(self, path: Path) -> None:
        """A path that ends in `.mcap` becomes a bare file, any other a bag's folder."""
        self._path = path
        self._folder = path.with_name(f"{path.stem}.partial") if path.suffix == ".mcap" else path
        self._writer = Writer(self._folder, version=8, storage_plugin=StoragePlugin.MCAP)
        self._writer.open()
        self._connections: dict[str, Connection] = {}

    def write(
        self, topic: str, received_s: float, message: Fields, type_name: str | None = None, latched: bool = False
    ) -> None:
        type_name = type_name or type_of(topic)
        if topic not in self._connections:
            self._connections[topic] = self._writer.add_connection(
                f"/{topic}", type_name, typestore=_TYPES, offered_qos_profiles=[_LATCHED] if latched else []
            )
        raw = _TYPES.serialize_cdr(_builder(type_name)(message), type_name)
        self._writer.write(self._connections[topic], round(received_s * 1e9), raw)

    def close(self) -> None:
        self._writer.close()
        if self._folder != self._path:
            next(self._folder.glob("*.mcap")).replace(self._path)
            shutil.rmtree(self._folder)


@cache
def _builder(type_name: str) -> Callable[[Fields], Any]:
    """It gives the message as rosbags wants it, with zeros for the fields that are left out."""
    make, parts = _TYPES.types[type_name], [(name, *_converter(kind)) for name, kind in _TYPES.fielddefs[type_name][1]]
    return lambda fields: make(
        *[zero if (given := fields.get(name)) is None else convert(given) for name, convert, zero in parts]
    )


def _converter(kind: Any) -> tuple[Callable[[Any], Any], Any]:
    """Also returns the field's zero."""
    node, detail = kind
    if node == Nodetype.NAME:
        return _builder(detail), _builder(detail)({})
    if node == Nodetype.BASE:
        return lambda given: given, "" if detail[0] == "string" else 0
    item, length = detail
    convert, zero = _converter(item)
    zeros = [zero] * length if node == Nodetype.ARRAY else []
    if item[0] == Nodetype.BASE and item[1][0] != "string":
        return partial(np.asarray, dtype=item[1][0]), np.asarray(zeros, item[1][0])
    return lambda given: list(map(convert, given)), zeros
