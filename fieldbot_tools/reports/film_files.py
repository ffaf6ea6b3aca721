"""A run's film map as files and as figures."""

from pathlib import Path
from typing import Any

from fieldbot_nav.pickup.export import read_fixes, write_csv, write_geojson
from fieldbot_nav.pickup.store import query


def write_film_files(map_file: Path, folder: Path) -> dict[str, Any]:
    write_csv(map_file, folder / "film.csv")
    if len(read_fixes(map_file)):
        write_geojson(map_file, folder / "film.geojson")
    states = dict(map(tuple, query(map_file, "SELECT state, count(*) FROM scraps GROUP BY state")))
    ((area_m2,),) = query(map_file, "SELECT area_m2 FROM totals")
    count = sum(states.values())
    return {
        "scraps": count,
        "area_m2": round(area_m2, 2),
        "scraps_per_m2": round(count / area_m2, 3) if area_m2 else None,
        "states": states,
    }
