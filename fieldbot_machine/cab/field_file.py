"""Reads the field's file for the page's map, while the pick-up stage writes it."""

import re
import sqlite3
from pathlib import Path
from typing import Any

import numpy as np

from fieldbot_core.position import Anchor
from fieldbot_core.values import Floats
from fieldbot_nav.pickup.records import Kind
from fieldbot_nav.pickup.scrap import State

_MOST_MARKS, _MOST_DOTS = 4000, 2000
"""An even number of marks, since they come in pairs."""
_PLACE = "shift, x_m, y_m, longitude_deg, latitude_deg"


def field_of(file: Path) -> str | None:
    """The name of the field whose film or passes it holds."""
    found = re.fullmatch(r"field-(.+)\.sqlite|(.+)\.passes\.json", file.name)
    return (found[1] or found[2]) if found else None


def newest_shift(database: sqlite3.Connection) -> int:
    return int(database.execute("SELECT coalesce(max(id), 0) FROM shifts").fetchone()[0])


class FieldFile:
    """With an anchor, places are in `map` and earlier shifts show too. Without one, they are in `odom`."""

    def __init__(self, shift: int) -> None:
        self._shift, self._read_id = shift, 0
        self._ends: dict[tuple[float, float], Floats] = {}
        """By shift and strip: its last cross-section."""

    def new_ground(self, database: sqlite3.Connection, anchor: Anchor | None) -> Floats:
        """Quadrilaterals. A large file is read over several calls."""
        statement = f"SELECT {_PLACE}, line, id FROM marks WHERE id > ? AND kind = ? AND {self._shown(anchor)}"
        found = database.execute(f"{statement} ORDER BY id LIMIT {_MOST_MARKS}", (self._read_id, Kind.WORKED.value))
        rows = np.array(found.fetchall(), float).reshape(-1, 7)
        self._read_id = int(rows[:, 6].max(initial=self._read_id))
        pieces = []
        for (shift, line), ends in zip(
            rows[::2, [0, 5]].tolist(), _placed(rows, anchor).reshape(-1, 2, 2), strict=True
        ):
            if (shift, line) in self._ends:
                pieces.append(np.vstack([self._ends[shift, line], ends]))
            self._ends[shift, line] = ends
        return np.array(pieces).reshape(-1, 4, 2)

    def film(self, database: sqlite3.Connection, anchor: Anchor | None) -> dict[str, Any]:
        """The counts, and the places of an even sample."""
        scraps, picked = f"FROM scraps WHERE {self._shown(anchor)}", f"state = '{State.PICKED.value}'"
        count, picks = database.execute(f"SELECT count(*), total({picked}) {scraps}").fetchone()
        sample = database.execute(f"SELECT {_PLACE}, {picked} {scraps} AND id % ? = 0", (count // _MOST_DOTS + 1,))
        rows = np.array(sample.fetchall(), float).reshape(-1, 6)
        points, is_picked = _placed(rows, anchor).round(2), rows[:, 5] == 1
        dots = {"picked": points[is_picked].tolist(), "left": points[~is_picked].tolist()}
        return {"scraps": count, "picks": int(picks), **dots}

    def _shown(self, anchor: Anchor | None) -> str:
        return f"(shift = {self._shift:d}{' OR latitude_deg IS NOT NULL' if anchor else ''})"


def _placed(rows: Floats, anchor: Anchor | None) -> Floats:
    if anchor is None:
        return rows[:, 1:3]
    points, on_globe = anchor.to_map(rows[:, 1:3]), np.isfinite(rows[:, 4])
    if on_globe.any():
        points[on_globe] = anchor.origin.from_globe(rows[on_globe, 3:5])
    return points
