"""What a shift, or all shifts together, did in a field."""

import sqlite3
from collections.abc import Sequence
from typing import Any

import shapely

from fieldbot_nav.pickup.looks import narrow_view
from fieldbot_nav.pickup.records import Kind, Shift
from fieldbot_nav.pickup.scrap import State
from fieldbot_tools.fields.ground import Plane

_HECTARE_M2 = 10_000


def read_shifts(database: sqlite3.Connection) -> list[Shift]:
    return [Shift(*row) for row in database.execute("SELECT * FROM shifts ORDER BY id")]


def seen_m2(shifts: Sequence[Shift], planes: Sequence[Plane]) -> float:
    return float(sum(plane.seen.area for plane in planes) + sum(shift.area_m2 or 0 for shift in shifts))


def view_warnings(shifts: Sequence[Shift]) -> list[str]:
    return list(dict.fromkeys(filter(None, (narrow_view(shift.tool_m, shift.tool_seen_m) for shift in shifts))))


def figures(database: sqlite3.Connection, shifts: Sequence[Shift], planes: Sequence[Plane]) -> dict[str, Any]:
    """A scrap that was visited twice counts once, in the state in which these shifts last left it."""
    chosen = f"shift IN ({', '.join(f'{shift.id:d}' for shift in shifts)})"
    last = f"SELECT state, confirmed, max(stamp_s) FROM visits WHERE {chosen} GROUP BY coalesce(scrap, id)"
    counts = database.execute(f"SELECT state, count(*), total(confirmed) FROM ({last}) GROUP BY 1").fetchall()
    states, confirmed = {state: count for state, count, _ in counts}, int(sum(row[2] for row in counts))
    scraps, picked = sum(states.values()), states.pop(State.PICKED.value, 0)
    stops = f"SELECT cause, count(*) FROM marks WHERE kind = '{Kind.STOP.value}' AND {chosen} GROUP BY 1"
    tool_m = max((shift.tool_m or 0 for shift in shifts), default=0)
    seen, worked = seen_m2(shifts, planes), sum(plane.worked.area for plane in planes)
    passed = sum(shapely.area(plane.worked_pieces).sum() for plane in planes)
    return {
        "hours": round(sum((shift.ended_s or 0) - (shift.started_s or 0) for shift in shifts) / 3600, 3),
        "driven_m": round(sum(shift.driven_m or 0 for shift in shifts), 1),
        "seen_ha": round(seen / _HECTARE_M2, 4),
        "worked_ha": round(worked / _HECTARE_M2, 4),
        "skipped_m2": round(sum(plane.skips(tool_m).area for plane in planes), 1),
        "overlap_m2": round(max(float(passed - worked), 0), 1),
        "worked_unseen_m2": round(sum(plane.worked.difference(plane.seen).area for plane in planes), 1),
        "scraps": scraps,
        "scraps_per_m2": round(scraps / seen, 3) if seen else None,
        "picks_confirmed": confirmed,
        "picks_unconfirmed": picked - confirmed,
        "left": states,
        "stops": dict(database.execute(stops).fetchall()),
    }
