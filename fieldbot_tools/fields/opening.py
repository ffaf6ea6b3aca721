"""Opens a saved map. One of format 1 is converted in memory, and its file stays as it is."""

import hashlib
import math
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from fieldbot_core.position import Origin
from fieldbot_core.values import Floats
from fieldbot_nav.pickup.matching import DRIFT
from fieldbot_nav.pickup.records import FORMAT_VERSION, SCHEMA, Kind, Mark, Record, Shift, Visit
from fieldbot_nav.pickup.store import format_of, reading, write

_FIXES_AROUND = 20
"""Odometry drifts, so each scrap is placed by this many fixes before it was seen and as many after."""
_MIN_TRACK_M = 2.0
_BEST_M = 0.02
"""Format 1 did not keep the quality of its fixes. None is taken to be better than this."""
_WILD_M = 20_000.0
_FURTHEST_M = 50.0


@contextmanager
def opened(path: Path) -> Iterator[sqlite3.Connection]:
    with reading(path) as database:
        if format_of(database, path) == FORMAT_VERSION:
            yield database
            return
        with closing(sqlite3.connect(":memory:")) as converted:
            converted.executescript(SCHEMA)
            write(converted, _converted(database))
            yield converted


def _converted(old: sqlite3.Connection) -> Iterator[Record]:
    columns = ", ".join(Visit._fields[2:11])
    scraps = [Visit(row[0], 1, *row[1:]) for row in old.execute(f"SELECT id, {columns} FROM scraps ORDER BY id")]
    fixes = _Fixes(np.array(old.execute("SELECT * FROM fixes ORDER BY stamp_s").fetchall(), float).reshape(-1, 5))
    ((area_m2,),) = old.execute("SELECT area_m2 FROM totals")
    stamps_s = [*(scrap.stamp_s for scrap in scraps), *fixes.stamps_s.tolist()]
    key = hashlib.sha256(repr((scraps, area_m2)).encode()).hexdigest()[:32]
    yield Shift(1, key, min(stamps_s, default=None), max(stamps_s, default=None), area_m2=area_m2)
    for scrap in scraps:
        yield scrap._replace(**fixes.place(scrap.stamp_s, complex(scrap.x_m, scrap.y_m)))  # type: ignore[arg-type]
    for stamp_s, point in zip(fixes.stamps_s[::2].tolist(), fixes.in_odom[::2].tolist(), strict=True):
        mark = Mark(None, 1, Kind.TRACK.value, 0, stamp_s, point.real, point.imag)
        yield mark._replace(**fixes.place(stamp_s, point))  # type: ignore[arg-type]


class _Fixes:
    def __init__(self, rows: Floats) -> None:
        """Rows of stamp, x, y, latitude and longitude. A receiver without a fix may have sent 0°, 0°."""
        rows = rows[np.isfinite(rows).all(axis=1) & rows[:, 3:].any(axis=1) & (np.abs(rows[:, 3]) <= 90)]
        self._origin = Origin(*rows[np.argsort(rows[:, 3])[len(rows) // 2], 3:].tolist() if len(rows) else (0, 0))
        on_globe = self._origin.from_globe(rows[:, [4, 3]]) @ (1, 1j)
        near = np.abs(on_globe) < _WILD_M
        self.stamps_s, self.in_odom, self._on_globe = rows[near, 0], rows[near, 1:3] @ (1, 1j), on_globe[near]
        self._fitted: tuple[int, tuple[complex, complex, complex, float, float] | None] = -1, None

    def place(self, stamp_s: float, point: complex) -> dict[str, float]:
        """Nothing where the fixes give no direction, or lie far away."""
        middle = int(np.searchsorted(self.stamps_s, stamp_s))
        if self._fitted[0] != middle:
            self._fitted = middle, self._fit(np.s_[max(0, middle - _FIXES_AROUND) : middle + _FIXES_AROUND])
        if (fit := self._fitted[1]) is None or abs(point - fit[0]) > _FURTHEST_M:
            return {}
        in_odom, on_globe, turn, scatter_m, spread_m = fit
        place, away_m = on_globe + turn * (point - in_odom), abs(point - in_odom)
        longitude, latitude = self._origin.to_globe(np.array([place.real, place.imag])).tolist()
        accuracy_m = math.hypot(scatter_m, away_m * scatter_m / spread_m, DRIFT * away_m)
        return {"longitude_deg": longitude, "latitude_deg": latitude, "accuracy_m": accuracy_m}

    def _fit(self, window: slice) -> tuple[complex, complex, complex, float, float] | None:
        """The two middles, the turn that best lays odometry on the fixes, what is left over, and the track's spread."""
        odom, globe = self.in_odom[window], self._on_globe[window]
        if len(odom) == 0 or np.abs(odom - odom[0]).max() < _MIN_TRACK_M:
            return None
        turn = np.exp(1j * np.angle(np.vdot(odom - odom.mean(), globe - globe.mean())))
        return odom.mean(), globe.mean(), turn, max(float(np.std(globe - turn * odom)), _BEST_M), float(np.std(odom))
