"""A bag's channel: one topic's messages of one type, in one serialisation."""

import re
from functools import cache
from typing import Any, NamedTuple

from mcap import records
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

_STORES = {"cdr": Stores.ROS2_JAZZY, "ros1": Stores.ROS1_NOETIC}
standard_types = cache(get_typestore)


class Channel(NamedTuple):
    topic: str
    kind: str
    encoding: str = "cdr"
    definition: bytes = b""

    @property
    def is_ros(self) -> bool:
        return self.encoding in _STORES

    def deserialise(self, raw: bytes, kind: str) -> Any:
        types = _types(self)
        return (types.deserialize_ros1 if self.encoding == "ros1" else types.deserialize_cdr)(raw, kind)


Raw = tuple[Channel, int, bytes]
"""With the time of arrival in nanoseconds, and the serialised message."""


def mcap_channel(channel: records.Channel, schema: records.Schema | None) -> Channel:
    """The type of a channel that is not ROS's names its encoding, so that it is never taken for a ROS type."""
    if schema is None or channel.message_encoding not in _STORES:
        kind = f"{schema.name if schema else 'no schema'} ({channel.message_encoding})"
        return Channel(channel.topic, kind, "other")
    kind = re.sub(r"^(\w+)/(\w+)$", r"\1/msg/\2", schema.name.replace("::", "/"))
    return Channel(channel.topic, kind, channel.message_encoding, schema.data)


@cache
def _types(channel: Channel) -> Typestore:
    """A definition is parsed only when its messages are needed, so that a strange one does no harm to the others."""
    if channel.kind in (standard := standard_types(_STORES[channel.encoding])).types:
        return standard
    own = get_typestore(Stores.EMPTY)
    own.register(get_types_from_msg(channel.definition.decode(), channel.kind))
    return own
