"""A saved film map as CSV and GeoJSON."""

import csv
import json
from pathlib import Path

import numpy as np

from fieldbot_core.errors import InputError
from fieldbot_core.values import Floats
from fieldbot_nav.pickup.store import COLUMNS, query

_SCRAPS = "SELECT * FROM scraps ORDER BY id"
_FIXES_AROUND = 20
"""Odometry drifts, so each scrap is placed by this many fixes before it was seen and as many after."""
_MIN_TRACK_M = 2.0
_EQUATOR_M, _ECCENTRICITY2 = 6378137.0, 0.00669437999014


def write_csv(map_file: Path, path: Path) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        writer.writerows(
            [round(value, 4) if isinstance(value, float) else value for value in row]
            for row in query(map_file, _SCRAPS)
        )


def read_fixes(map_file: Path) -> Floats:
    """Rows of stamp, x, y, latitude and longitude; none if they are too close together to give a direction."""
    fixes = np.array([tuple(row) for row in query(map_file, "SELECT * FROM fixes ORDER BY stamp_s")]).reshape(-1, 5)
    return fixes if len(fixes) and np.ptp(fixes[:, 1:3], axis=0).max() >= _MIN_TRACK_M else fixes[:0]


def write_geojson(map_file: Path, path: Path) -> None:
    fixes = read_fixes(map_file)
    if len(fixes) == 0:
        raise InputError(
            f"{map_file} has no GNSS fixes over {_MIN_TRACK_M:g} m of driving; check gnss.topic, or export CSV"
        )
    with path.open("w", encoding="utf-8") as file:
        file.write('{"type": "FeatureCollection", "features": [')
        for index, row in enumerate(query(map_file, _SCRAPS)):
            middle = int(np.searchsorted(fixes[:, 0], row["stamp_s"]))
            point = _on_globe(
                complex(row["x_m"], row["y_m"]), fixes[max(0, middle - _FIXES_AROUND) : middle + _FIXES_AROUND]
            )
            feature = {"type": "Feature", "geometry": {"type": "Point", "coordinates": point}, "properties": dict(row)}
            file.write(("," if index else "") + "\n" + json.dumps(feature))
        file.write("\n]}\n")


def _on_globe(point: complex, fixes: Floats) -> list[float]:
    """Longitude and latitude, by the turn and shift that best lay the odometry on the fixes."""
    latitude, longitude = np.radians(fixes[0, 3:])
    flattening = 1 - _ECCENTRICITY2 * np.sin(latitude) ** 2
    east_m, north_m = (
        _EQUATOR_M * np.cos(latitude) / flattening**0.5,
        _EQUATOR_M * (1 - _ECCENTRICITY2) / flattening**1.5,
    )
    globe = (np.unwrap(np.radians(fixes[:, 4])) - longitude) * east_m + 1j * (
        np.radians(fixes[:, 3]) - latitude
    ) * north_m
    odom = fixes[:, 1] + 1j * fixes[:, 2]
    turn = np.exp(1j * np.angle(np.vdot(odom - odom.mean(), globe - globe.mean())))
    local = globe.mean() + turn * (point - odom.mean())
    east_deg, north_deg = np.degrees([longitude + local.real / east_m, latitude + local.imag / north_m]).tolist()
    return [round((east_deg + 180) % 360 - 180, 8), round(north_deg, 8)]
