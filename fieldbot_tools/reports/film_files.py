"""A run's film map as files and as figures."""

from pathlib import Path
from typing import Any

from fieldbot_tools.fields.export import export
from fieldbot_tools.fields.figures import read_shifts, seen_m2, view_warnings
from fieldbot_tools.fields.ground import globe_plane, planes
from fieldbot_tools.fields.opening import opened


def write_film_files(map_file: Path, folder: Path) -> dict[str, Any]:
    export(map_file, folder / "film.csv")
    with opened(map_file) as database:
        if globe_plane(database):
            export(map_file, folder / "film.geojson")
        states = dict(database.execute("SELECT state, count(*) FROM scraps GROUP BY state").fetchall())
        area_m2 = seen_m2(read_shifts(database), planes(database))
    count = sum(states.values())
    return {
        "scraps": count,
        "area_m2": round(area_m2, 2),
        "scraps_per_m2": round(count / area_m2, 3) if area_m2 else None,
        "states": states,
    }


def film_notes(map_file: Path) -> list[str]:
    with opened(map_file) as database:
        return view_warnings(read_shifts(database))
