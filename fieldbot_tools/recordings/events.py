"""What a recording, or the simulator, hands to the stages."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol

from fieldbot_core.poses import Pose
from fieldbot_core.position import MapLink, Tilt
from fieldbot_core.rig import Rig
from fieldbot_core.values import Fix, Frame


@dataclass(frozen=True)
class Unreadable:
    """A message or file that had to be skipped."""

    cause: str


Event = Frame | Pose | Fix | Tilt | MapLink | Unreadable


Wanted = Callable[[int], bool]
"""Says of each picture's number whether to decode it. Damaged pictures have numbers too."""


def every(_: int) -> bool:
    return True


class Recording(Protocol):
    rigs: dict[str, Rig]
    """The cameras that it holds."""
    frames: int
    """How many pictures to expect."""
    notes: list[str]
    """What was wrong with the files, once they have been read."""

    def events(self, wanted: Wanted = every) -> Iterator[Event]: ...
