"""The answer to `GET /api/map`. It is worked out only when asked for, outside the server's thread."""

import math
import threading
import time
from contextlib import ExitStack
from typing import Any

from fieldbot_core.boundary import read_boundary
from fieldbot_machine.cab.field_file import FieldFile, newest_shift
from fieldbot_machine.cab.heard import Heard
from fieldbot_machine.cab.machine import Machine
from fieldbot_machine.cab.worked_ground import Rings, WorkedGround, rings
from fieldbot_nav.pickup.store import reading

_LEAST_GAP_S, _CORE_SHARE = 0.5, 0.05
_BOUNDARY_DETAIL_M = 0.2


class FieldMap:
    def __init__(self, machine: Machine, heard: Heard) -> None:
        self._heard, self._boundary_file = heard, machine.settings.field.boundary
        self._lock, self._due_s = threading.Lock(), -math.inf
        self._begin(None, 0)

    def since(self, epoch: str, version: int) -> dict[str, Any]:
        """The page names what it has. In a large field, the map is brought up to date less often."""
        with self._lock:
            if time.monotonic() > self._due_s:
                start_s = time.thread_time()
                self._update()
                self._due_s = time.monotonic() + max(_LEAST_GAP_S, (time.thread_time() - start_s) / _CORE_SHARE)
            ground = self._ground
            return self._film | {
                "epoch": ground.epoch,
                "version": ground.version,
                "tiles": ground.since(version if epoch == ground.epoch else 0),
                "worked_ha": round(ground.hectares, 4),
                "boundary": self._boundary,
                "north_up": self._heard.anchor is not None,
            }

    def _begin(self, plane: object, shift: int) -> None:
        self._plane, self._ground, self._file, self._taken = plane, WorkedGround(), FieldFile(shift), 0
        self._film: dict[str, Any] = {"scraps": 0, "picks": 0, "picked": [], "left": []}
        self._boundary: Rings = []

    def _update(self) -> None:
        anchor, path = self._heard.anchor, self._heard.map_file
        with ExitStack() as stack:
            database = stack.enter_context(reading(path)) if path else None
            shift = newest_shift(database) if database else 0
            if (plane := (self._heard.field, path, shift, anchor and anchor.origin)) != self._plane:
                self._begin(plane, shift)
                if anchor and self._boundary_file:
                    outline = read_boundary(self._boundary_file).in_map(anchor.origin)
                    self._boundary = rings(outline.simplify(_BOUNDARY_DETAIL_M))
            if database:
                self._ground.add(self._file.new_ground(database, anchor))
                self._film = self._file.film(database, anchor)
            else:
                self._ground.add(pieces := self._heard.trail.quadrilaterals(self._taken))
                self._taken += len(pieces)
