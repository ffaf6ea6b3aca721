"""The film map on disk: SQLite, written as the run goes, so that a kill loses at most the last moment."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from fieldbot_core.errors import InputError, StorageError
from fieldbot_nav.pickup.scrap import Scrap

FORMAT_VERSION = 1
COLUMNS = ("id", "x_m", "y_m", "state", "length_m", "width_m", "score", "sightings", "failures", "stamp_s")
_SCHEMA = f"""
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE scraps (id INTEGER PRIMARY KEY, {", ".join(COLUMNS[1:])});
CREATE TABLE fixes (stamp_s PRIMARY KEY, x_m, y_m, latitude_deg, longitude_deg);
CREATE TABLE totals (area_m2);
INSERT INTO totals VALUES (0);
"""


class MapStore:
    def __init__(self, path: Path) -> None:
        """Starts a new map."""
        if path.exists():
            raise InputError(f"{path} already exists")
        self.path = path
        with _explained(f"cannot create the film map {path}"):
            path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(path)
            self._database.executescript(_SCHEMA)

    def save(self, scraps: Iterable[Scrap], gone: Iterable[Scrap], area_m2: float) -> None:
        rows = [
            (s.id, *s.centre.tolist(), s.state.value, *s.size_m, s.score, s.sightings, s.failures, s.stamp_s)
            for s in scraps
        ]
        with self._writing():
            self._database.executemany(f"REPLACE INTO scraps VALUES ({', '.join('?' * len(COLUMNS))})", rows)
            self._database.executemany("DELETE FROM scraps WHERE id = ?", [(scrap.id,) for scrap in gone])
            self._database.execute("UPDATE totals SET area_m2 = ?", (area_m2,))

    def add_fix(self, stamp_s: float, x_m: float, y_m: float, latitude_deg: float, longitude_deg: float) -> None:
        """The antenna's place in `odom` and on the globe."""
        with self._writing():
            self._database.execute(
                "REPLACE INTO fixes VALUES (?, ?, ?, ?, ?)", (stamp_s, x_m, y_m, latitude_deg, longitude_deg)
            )

    def close(self) -> None:
        # As a single file it also opens on a read-only disk. A reader may block that, and nothing is lost if so.
        with suppress(sqlite3.OperationalError):
            self._database.execute("PRAGMA journal_mode = DELETE")
        self._database.close()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with _explained(f"cannot write the film map {self.path}"), self._database:
            yield


def query(path: Path, statement: str) -> Iterator[Any]:
    """Rows from a saved map, also while it is being written."""
    if not path.is_file():
        raise InputError(f"{path} is not a file")
    with _explained(f"{path} is not a film map"):
        database = sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)
        try:
            if (version := database.execute("PRAGMA user_version").fetchone()[0]) != FORMAT_VERSION:
                raise InputError(f"{path} has film map format {version}; this release reads format {FORMAT_VERSION}")
            database.row_factory = sqlite3.Row
            yield from database.execute(statement)
        finally:
            database.close()


@contextmanager
def _explained(what: str) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        raise StorageError(f"{what}: {error}") from error
