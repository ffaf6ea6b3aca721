"""A field's marks as shapes in metres. Shifts share a plane only if they have places on the globe."""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import shapely

from fieldbot_core.position import Origin
from fieldbot_core.values import Floats
from fieldbot_nav.pickup.records import Kind

_PIECE = 32
"""Cross-sections in a polygon. A strip may cross itself, and a piece this short hardly does."""
_DETAIL_M = 0.005


def table(database: sqlite3.Connection, columns: str, rest: str) -> Floats:
    """Numbers; NaN where there is none."""
    rows = database.execute(f"SELECT {columns} FROM {rest}")
    parts = [np.array(part, float) for part in iter(lambda: rows.fetchmany(50_000), [])]
    return np.concatenate(parts) if parts else np.empty((0, len(rows.description)))


@dataclass
class Plane:
    """The globe around an origin, or without one the odometry of a single shift."""

    database: sqlite3.Connection
    origin: Origin | None
    shift: int | None = None
    """If set, only this shift's records count."""

    def points(self, source: str, columns: str, condition: str = "1", order: str = "") -> tuple[Floats, Floats]:
        """The places of those rows of a table that lie in this plane, and further columns."""
        place = "longitude_deg, latitude_deg" if self.origin else "x_m, y_m"
        condition += f" AND latitude_deg IS {'NOT ' * bool(self.origin)}NULL"
        condition += "" if self.shift is None else f" AND shift = {self.shift:d}"
        rows = table(self.database, f"{place}, {columns}", f"{source} WHERE {condition} {order}")
        return self.origin.from_globe(rows[:, :2]) if self.origin else rows[:, :2], rows[:, 2:]

    def lines(self, kind: Kind) -> Iterator[tuple[int, Floats, float]]:
        """Each line's shift, points and worst accuracy."""
        columns, order = "shift, line, accuracy_m", "ORDER BY shift, line, id"
        points, rows = self.points("marks", columns, f"kind = '{kind.value}'", order)
        starts = np.flatnonzero(np.diff(rows[:, :2], axis=0).any(axis=1)) + 1
        for own_points, own in zip(np.split(points, starts), np.split(rows, starts), strict=True):
            if len(own) > 1:
                yield int(own[0, 0]), own_points, float(own[:, 2].max())

    def pieces(self, kind: Kind) -> tuple[Any, Floats]:
        """Polygons, which overlap where ground was passed twice, and the shift and accuracy of each."""
        shapes, rows = [], []
        for shift, points, accuracy_m in self.lines(kind):
            sections = points[: len(points) // 2 * 2].reshape(-1, 2, 2)
            for start in range(0, len(sections) - 1, _PIECE):
                own = sections[start : start + _PIECE + 1]
                shapes.append(shapely.Polygon(np.vstack([own[:, 0], own[::-1, 1]])))
                rows.append((shift, accuracy_m))
        valid = shapely.make_valid(np.array(shapes, object), method="structure", keep_collapsed=False)
        return shapely.simplify(valid, _DETAIL_M), np.array(rows).reshape(-1, 2)

    @cached_property
    def seen(self) -> Any:
        return shapely.union_all(self.pieces(Kind.SEEN)[0])

    @cached_property
    def worked_pieces(self) -> Any:
        return self.pieces(Kind.WORKED)[0]

    @cached_property
    def worked(self) -> Any:
        return shapely.union_all(self.worked_pieces)

    def skips(self, tool_m: float) -> Any:
        """Unworked ground between worked ground, up to one and a half tools wide."""
        reach_m = 0.75 * tool_m
        closed = self.worked.buffer(reach_m, join_style="mitre").buffer(-reach_m - _DETAIL_M, join_style="mitre")
        return closed.difference(self.worked)


def globe_plane(database: sqlite3.Connection, shift: int | None = None) -> Plane | None:
    for source in ("marks", "visits"):
        statement = f"SELECT latitude_deg, longitude_deg FROM {source} WHERE latitude_deg IS NOT NULL LIMIT 1"
        if row := database.execute(statement).fetchone():
            return Plane(database, Origin(*row), shift)
    return None


def planes(database: sqlite3.Connection, shift: int | None = None) -> list[Plane]:
    """That of the globe, if there is one, and one for each shift that has marks without a place on it."""
    apart = database.execute("SELECT DISTINCT shift FROM marks WHERE latitude_deg IS NULL ORDER BY 1")
    own = [Plane(database, None, each) for (each,) in apart if shift in (None, each)]
    return [*filter(None, [globe_plane(database, shift)]), *own]
