"""What stages pass to each other, beside the values of `fieldbot_core`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from fieldbot_core.values import Boxes, Mask, Picture
from fieldbot_nav.pickup.scrap import Scrap


@dataclass(frozen=True)
class Capture:
    """A picture as it arrives. It is decoded only if a stage takes it."""

    stamp_s: float
    frame: str
    read: Callable[[], Picture]


@dataclass(frozen=True)
class PictureSize:
    """It comes before the results, so that a calibration can be checked against it."""

    size: tuple[int, int]


@dataclass(frozen=True)
class Busy:
    """The computer keeps up only if the machine slows down."""


@dataclass(frozen=True)
class Annotated:
    picture: Picture
    result: Mask | Boxes
    classes: Sequence[str] = ()


@dataclass(frozen=True)
class Classes:
    names: Sequence[str]


@dataclass(frozen=True)
class NearbyScraps:
    stamp_s: float
    scraps: Sequence[Scrap]


@dataclass(frozen=True)
class Event:
    """A site's event or a line's decision, as it stands in the log."""

    entry: dict[str, Any]
