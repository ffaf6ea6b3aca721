"""How far the work in a field has come."""

from dataclasses import dataclass
from enum import Enum
from typing import Any


class Phase(str, Enum):
    SEEK = "seek"
    """No pass has been taken up yet, or a driver is turning."""
    ROW = "row"
    RUN_OUT = "run_out"
    TURN = "turn"
    ENTRY = "entry"
    DONE = "done"


@dataclass(frozen=True)
class Way:
    """Where the next pass begins, in `base_link`."""

    ahead_m: float
    left_m: float
    heading_rad: float
    across_m: float
    """From the rear axle to the pass's line; positive to the left, for one who faces along the pass."""


@dataclass(frozen=True)
class Progress:
    stamp_s: float
    phase: Phase
    pass_number: int
    """The pass that is being worked or headed for. They count across the field, from 1 for the first."""
    tool_down: bool
    next_pass: Way | None = None

    @classmethod
    def from_tree(cls, tree: Any) -> "Progress":
        """As `asdict` and JSON have left it."""
        return cls(
            **tree | {"phase": Phase(tree["phase"]), "next_pass": tree["next_pass"] and Way(**tree["next_pass"])}
        )
