"""Places what was passed during a drop-out of RTK, from the sure anchors before and after it."""

import math
from dataclasses import dataclass

import numpy as np

from fieldbot_core.poses import turn_between
from fieldbot_core.position import Anchor
from fieldbot_core.values import Floats
from fieldbot_nav.arcs import as_pairs
from fieldbot_nav.pickup.matching import DRIFT

SURE_M = 0.05
"""The accuracy of an anchor that a bridge can rest on."""
_SHORTEST_M, _LONGEST_M = 2.0, 60.0
_STRAIGHT, _MOST_MISS = 0.98, 4 * DRIFT


@dataclass(frozen=True)
class Bridge:
    """Odometry's errors in distance and heading are taken to have grown evenly in between."""

    start: Anchor
    end: Anchor
    driven_m: float

    @property
    def holds(self) -> bool:
        """Not in a turn, and not if the fixes have jumped further than odometry errs."""
        return (
            _SHORTEST_M < self.driven_m < _LONGEST_M
            and self.start.origin == self.end.origin
            and math.dist(_machine(self.start), _machine(self.end)) > _STRAIGHT * self.driven_m
            and abs(self._miss) < SURE_M + _MOST_MISS * self.driven_m
        )

    def to_globe(self, points: Floats) -> tuple[Floats, Floats]:
        """From `odom` to longitude and latitude, and the accuracy of each."""
        start, end = self.start, self.end
        first, last = start.to_map(np.array([_machine(start), _machine(end)])) @ (1, 1j)
        places, turn_rad = start.to_map(points) @ (1, 1j), turn_between(start.map_from_odom, end.map_from_odom)
        shares = ((places - first) / (last - first)).real.clip(0, 1)
        pivots = first + (last - first) * (1 + shares) / 2
        places += shares * (self._miss + 1j * turn_rad * (places - pivots))
        accuracies_m = np.hypot(max(start.accuracy_m, end.accuracy_m), DRIFT * self.driven_m * shares * (1 - shares))
        return start.origin.to_globe(as_pairs(places)), accuracies_m

    @property
    def _miss(self) -> complex:
        """From where odometry alone has the machine at the end, to where it is."""
        return complex(*(self.end.to_map(_machine(self.end)) - self.start.to_map(_machine(self.end))))


def _machine(anchor: Anchor) -> Floats:
    return np.array([anchor.machine_x_m, anchor.machine_y_m])
