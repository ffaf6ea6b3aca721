"""A camera repeats its calibration with every picture; each node reads it only when it changes."""

from collections.abc import Callable
from typing import Any

from rclpy.serialization import deserialize_message

_PAST_THE_STAMP = 12
"""Bytes: the encoding's own four, and the header's stamp."""
Take = Callable[[Any], None]


class Repeats:
    """Takes serialised messages that begin with a header. A repeat is passed on as the message that it repeats."""

    def __init__(self, kind: Any, on_new: Take, on_repeat: Take) -> None:
        self._kind, self._on_new, self._on_repeat = kind, on_new, on_repeat
        self._body: bytes | None = None
        self._message: Any = None

    def take(self, content: bytes) -> None:
        if (body := content[_PAST_THE_STAMP:]) == self._body:
            self._on_repeat(self._message)
        else:
            self._body, self._message = body, deserialize_message(content, self._kind)
            self._on_new(self._message)
