"""What can be exported of a field: tables whose rows have a shape on the globe."""

import math
import sqlite3
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import shapely

from fieldbot_core.errors import InputError
from fieldbot_core.values import Floats
from fieldbot_nav.pickup.records import Kind
from fieldbot_nav.pickup.scrap import State
from fieldbot_tools.fields.ground import Plane

_MOST_CELLS = 1_000_000
_LEAST_SEEN = 0.05
"""Of a cell. Less gives no density worth the name."""
_ALWAYS = ("id", "x_m", "y_m", "state", "length_m", "width_m", "score", "sightings", "failures", "stamp_s")
_WHOLE = ("id", "sightings", "failures", "shift", "visits", "confirmed")
_PLACE = ("latitude_deg", "longitude_deg", "accuracy_m")


@dataclass
class Layer:
    columns: dict[str, Any]
    """Arrays. A number that is not known is NaN."""
    geometry: str = "Point"
    shapes: Any = None
    """In longitude and latitude. None for points, which have those among their columns."""


def _selected(database: sqlite3.Connection, names: list[str], rest: str) -> dict[str, Any]:
    rows = database.execute(f"SELECT {', '.join(names)} FROM {rest}")
    kinds = [object if name in ("state", "cause") else int if name in _WHOLE else float for name in names]
    parts = [
        [np.array(column, kind) for column, kind in zip(zip(*part, strict=True), kinds, strict=True)]
        for part in iter(lambda: rows.fetchmany(50_000), [])
    ]
    return {
        name: np.concatenate([np.empty(0, kind), *(part[index] for part in parts)])
        for index, (name, kind) in enumerate(zip(names, kinds, strict=True))
    }


def scraps(database: sqlite3.Connection) -> Layer:
    """A map of format 1 that has no fixes gives the columns that it always gave."""
    ((is_placed,),) = database.execute("SELECT count(*) FROM (SELECT 1 FROM visits WHERE latitude_deg NOTNULL LIMIT 1)")
    ((is_old,),) = database.execute("SELECT count(*) = 1 AND count(area_m2) = 1 FROM shifts")
    history = () if is_old else ("confirmed", "visits", "shift")
    return Layer(_selected(database, [*_ALWAYS, *_PLACE * is_placed, *history], "scraps ORDER BY id"))


def stops(database: sqlite3.Connection) -> Layer:
    names = ["shift", "stamp_s", "cause", "x_m", "y_m", *_PLACE]
    return Layer(_selected(database, names, f"marks WHERE kind = '{Kind.STOP.value}' ORDER BY id"))


def _on_globe(plane: Plane, geometry: str, shapes: Any, columns: dict[str, Any]) -> Layer:
    assert plane.origin
    return Layer(columns, geometry, shapely.transform(np.asarray(shapes, object), plane.origin.to_globe))


def _by_shift(rows: Floats) -> dict[str, Any]:
    return {"shift": rows[:, 0].astype(int), "accuracy_m": rows[:, 1]}


def track(plane: Plane) -> Layer:
    lines = list(plane.lines(Kind.TRACK))
    rows = np.array([(shift, accuracy_m) for shift, _, accuracy_m in lines]).reshape(-1, 2)
    return _on_globe(plane, "LineString", [shapely.LineString(points) for _, points, _ in lines], _by_shift(rows))


def strips(kind: Kind, plane: Plane) -> Layer:
    pieces, rows = plane.pieces(kind)
    shapes, owners = shapely.get_parts(pieces, return_index=True)
    real = shapely.area(shapes) > 0
    return _on_globe(plane, "Polygon", shapes[real], _by_shift(rows[owners[real]]))


def density(cell_m: float, plane: Plane) -> Layer:
    """Only ground that was seen has cells, so that clean ground and unvisited ground differ."""
    assert plane.origin
    cells, seen_m2 = _seen_cells(plane.seen, cell_m)
    points, rows = plane.points("scraps", f"state != '{State.PICKED.value}', accuracy_m")
    keys, owners = np.unique(np.concatenate([cells, np.floor(points / cell_m) @ (1, 1j)]), return_inverse=True)
    area_m2, owners = np.bincount(owners[: len(cells)], seen_m2, len(keys)), owners[len(cells) :]
    count, accuracy_m = np.bincount(owners, minlength=len(keys)), np.full(len(keys), np.nan)
    np.fmax.at(accuracy_m, owners, rows[:, 1])
    corners = np.column_stack([keys.real, keys.imag]) * cell_m
    longitude, latitude = plane.origin.to_globe(corners + cell_m / 2).T
    columns = {
        **dict(zip(_PLACE, (latitude, longitude, accuracy_m), strict=True)),
        "seen_m2": area_m2,
        "scraps": count,
        "scraps_left": np.bincount(owners, rows[:, 0], len(keys)).astype(int),
        "scraps_per_m2": count / np.where(area_m2 >= _LEAST_SEEN * cell_m**2, area_m2, np.nan),
    }
    return _on_globe(plane, "Polygon", shapely.box(*corners.T, *(corners + cell_m).T), columns)


def _seen_cells(seen: Any, cell_m: float) -> tuple[Floats, Floats]:
    """Each cell's column and row as a complex number, and its area seen. Halving keeps each cut small."""
    if seen.area / cell_m**2 > _MOST_CELLS:
        raise InputError(f"cells of {cell_m:g} m would be over {_MOST_CELLS:,}; choose a larger --cell-m")
    cells, areas_m2, parts = [], [], [] if seen.is_empty else [seen]
    while parts:
        part = parts.pop()
        low, high = (
            np.floor(np.array(part.bounds[:2]) / cell_m + 1e-6),
            np.ceil(np.array(part.bounds[2:]) / cell_m - 1e-6),
        )
        if (high - low).max() <= 1:
            cells.append(complex(*low))
            areas_m2.append(part.area)
            continue
        halving = np.arange(2) == (high - low).argmax()
        middle = np.floor((low + high) / 2)
        for start, end in ((low, np.where(halving, middle, high)), (np.where(halving, middle, low), high)):
            if (half := part.intersection(shapely.box(*start * cell_m, *end * cell_m))).area > 1e-9:
                parts.append(half if half.geom_type != "GeometryCollection" else half.buffer(0))
    return np.array(cells, complex), np.array(areas_m2)


def on_globe(cell_m: float) -> dict[str, Callable[[Plane], Layer]]:
    if not math.isfinite(cell_m) or cell_m <= 0:
        raise InputError(f"--cell-m must be a length over 0, not {cell_m}")
    ground = {kind.value: partial(strips, kind) for kind in (Kind.SEEN, Kind.WORKED)}
    return {
        "scraps": lambda plane: scraps(plane.database),
        "density": partial(density, cell_m),
        **ground,
        "track": track,
        "stops": lambda plane: stops(plane.database),
    }
