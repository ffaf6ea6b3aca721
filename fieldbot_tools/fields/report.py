"""The shift report: figures, and a page with a map of the ground."""

import sqlite3
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from fieldbot_core.errors import InputError
from fieldbot_core.schema import flatten
from fieldbot_nav.pickup.records import Kind, Shift
from fieldbot_tools.fields.figures import figures, read_shifts, view_warnings
from fieldbot_tools.fields.ground import Plane, planes

_MOST_MAPS, _MOST_DOTS = 4, 2000
_MEANINGS = {
    "hours": "From each start to the last motion",
    "driven_m": "Distance driven",
    "seen_ha": "Ground that a film camera looked at",
    "worked_ha": "Ground that the tool passed while it was lowered and engaged",
    "skipped_m2": "Unworked ground between worked ground",
    "overlap_m2": "Ground worked again",
    "worked_unseen_m2": "Worked ground that no camera saw",
    "scraps": "Scraps found",
    "scraps_per_m2": "Scraps for each square metre seen",
    "picks_confirmed": "Picks that the tool reported as a success",
    "picks_unconfirmed": "Scraps that the tool fired at, with no word of success",
    "left": "Scraps left, for this reason",
    "stops": "Stops for this cause",
}


@dataclass
class Report:
    summary: dict[str, Any]
    planes: list[Plane]
    tool_m: float


def shift_report(database: sqlite3.Connection, number: int | None) -> Report:
    """Of one shift, or of the whole field."""
    every = read_shifts(database)
    shifts = [shift for shift in every if number in (None, shift.id)]
    if number is not None and not shifts:
        raise InputError(f"there is no shift {number}; the file has {len(every)}, numbered from 1")
    own = planes(database, number)
    notes = view_warnings(shifts)
    if len(own) > 1:
        notes.append("Some ground has no place on the globe. It is counted apart, even where it was passed again.")
    if any(shift.area_m2 is not None for shift in shifts):
        notes.append("A map of format 1 tells only how much ground was seen: not where, nor what was worked.")
    summary = figures(database, shifts, own) | {"shifts": list(map(_listed, shifts)), "notes": notes}
    return Report(summary, own, max((shift.tool_m or 0 for shift in shifts), default=0))


def write_page(report: Report, title: str, path: Path) -> None:
    from fieldbot_tools.reports.page import as_text, render  # Matplotlib takes a second to load.
    from fieldbot_tools.reports.plots import png

    summary = dict(report.summary)
    lists = {name: summary.pop(name) for name in ("shifts", "notes")}
    rows = [(_MEANINGS[name.partition(".")[0]], value, name) for name, value in flatten(summary).items() if value != {}]
    maps = [
        (
            "The ground" if plane.origin else f"Shift {plane.shift}, by odometry",
            as_text(png(_map(plane, report.tool_m))),
        )
        for plane in report.planes[:_MOST_MAPS]
    ]
    path.write_text(render("shift.html.j2", title=title, rows=rows, plots=maps, **lists), encoding="utf-8")


def _listed(shift: Shift) -> dict[str, Any]:
    started = None if shift.started_s is None else datetime.fromtimestamp(shift.started_s, timezone.utc)
    return {
        "shift": shift.id,
        "started": started and started.strftime("%Y-%m-%d %H:%M UTC"),
        "driven_m": shift.driven_m and round(shift.driven_m, 1),
    }


def _map(plane: Plane, tool_m: float) -> Any:
    from matplotlib.figure import Figure
    from matplotlib.patches import Patch
    from shapely.plotting import patch_from_polygon

    figure = Figure((9, 5), layout="constrained")
    axis, keys = figure.subplots(), []
    areas = (
        ("seen", plane.seen, "#e8e0c8"),
        ("worked", plane.worked, "#9fd3a4"),
        ("skipped", plane.skips(tool_m), "#e33"),
    )
    for name, shape, colour in areas:
        keys.append(Patch(color=colour, label=name))
        if parts := [part for part in shapely.get_parts(shape) if part.area]:
            axis.add_patch(
                patch_from_polygon(shapely.orient_polygons(shapely.MultiPolygon(parts)), color=colour, linewidth=0)
            )
    for _, points, _ in plane.lines(Kind.TRACK):
        axis.plot(*points.T, color="#777", linewidth=0.4)
    for name, source, condition, style in (
        ("scraps left", "scraps", "state != 'picked'", {"marker": ".", "color": "#111", "markersize": 2}),
        ("stops", "marks", f"kind = '{Kind.STOP.value}'", {"marker": "x", "color": "#14c"}),
    ):
        points = plane.points(source, "1", condition)[0]
        step = int(np.ceil(len(points) / _MOST_DOTS)) or 1
        keys += axis.plot(*points[::step].T, linestyle="", label=name + f", 1 in {step}" * (step > 1), **style)  # type: ignore[arg-type]
    axis.set(xlabel="east (m)" if plane.origin else "x (m)", ylabel="north (m)" if plane.origin else "y (m)")
    axis.set_aspect("equal", "datalim")
    axis.legend(handles=keys, loc="upper left", bbox_to_anchor=(1, 1))
    return figure
