"""How far the work in a field has come."""

from dataclasses import dataclass
from enum import Enum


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
    """From the rear axle to the pass's line; positive if the line lies to the left, for one who faces along the pass."""


@dataclass(frozen=True)
class Progress:
    stamp_s: float
    phase: Phase
    pass_number: int
    """The pass that is being worked or headed for. They count across the field, from 1 for the first."""
    tool_down: bool
    next_pass: Way | None = None
