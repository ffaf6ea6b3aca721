"""A field's file: SQLite, written as the run goes, so that a kill loses at most the last moment."""

import fcntl
import itertools
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from fieldbot_core.errors import InputError, StorageError
from fieldbot_nav.pickup.matching import settle
from fieldbot_nav.pickup.records import FORMAT_VERSION, SCHEMA, TABLES, Record, Standing, Visit


class MapStore:
    """Opens the file, or starts it. One store at a time may write to it."""

    def __init__(self, path: Path, merge_m: float) -> None:
        self.path, self._merge_m = path, merge_m
        with explained(f"cannot open the film map {path}"), ExitStack() as held:
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                fcntl.flock(held.enter_context(path.open("ab")), fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise StorageError(f"{path} is being written by another program; end that first") from None
            self.database = held.enter_context(closing(sqlite3.connect(path)))
            is_new = not self.database.execute("SELECT 1 FROM sqlite_master").fetchone()
            if not is_new and format_of(self.database, path) != FORMAT_VERSION:
                raise InputError(f"{path} has format 1; `fieldbot merge` puts it into a new field's file")
            self.database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;" + SCHEMA * is_new)
            with self.database:
                self.settle_open()  # Those that a kill has left.
            self._held = held.pop_all()

    def next_id(self, kind: type[Record]) -> int:
        return int(self.database.execute(f"SELECT coalesce(max(id), 0) + 1 FROM {TABLES[kind]}").fetchone()[0])

    def save(self, records: Iterable[Record], gone: Iterable[int] = (), finished: Iterable[Visit] = ()) -> None:
        """All or nothing. `gone` are the ids of false visits, and `finished` the visits that will change no more."""
        with self.writing():
            write(self.database, records)
            self.database.executemany("DELETE FROM visits WHERE id = ?", [(each,) for each in gone])
            settle(self.database, finished, self._merge_m)

    def settle_open(self, are_newest: bool = True) -> None:
        ids = [row[0] for row in self.database.execute(f"SELECT id FROM visits WHERE standing = {Standing.OPEN.value}")]
        rows = (self.database.execute("SELECT * FROM visits WHERE id = ?", (each,)).fetchone() for each in ids)
        settle(self.database, itertools.starmap(Visit, rows), self._merge_m, are_newest)

    def sync(self) -> None:
        """What has been saved so far outlasts a power cut."""
        with self.writing():
            self.database.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def close(self) -> None:
        # As a single file it also opens on a read-only disk. A reader may block that, and nothing is lost if so.
        with self._held, suppress(sqlite3.OperationalError):
            self.database.execute("PRAGMA journal_mode = DELETE")

    @contextmanager
    def writing(self) -> Iterator[None]:
        with explained(f"cannot write the film map {self.path}"), self.database:
            yield


def write(database: sqlite3.Connection, records: Iterable[Record]) -> None:
    for (table, columns), rows in itertools.groupby(records, lambda row: (TABLES[type(row)], len(row))):
        database.executemany(f"REPLACE INTO {table} VALUES ({', '.join('?' * columns)})", rows)


def format_of(database: sqlite3.Connection, path: Path) -> int:
    version: int = database.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise InputError(f"{path} has film map format {version}; this release reads formats up to {FORMAT_VERSION}")
    if version < 1 or not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'scraps'").fetchone():
        raise InputError(f"{path} is not a film map")
    return version


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """A saved map of any format as it is at this moment, also while it is being written."""
    if not path.is_file():
        raise InputError(f"{path} is not a file")
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as database:
            database.execute("BEGIN")
            format_of(database, path)
            yield database
    except sqlite3.Error as error:
        raise StorageError(f"{path} is not a film map: {error}") from error


def query(path: Path, statement: str) -> Iterator[Any]:
    with reading(path) as database:
        database.row_factory = sqlite3.Row
        yield from database.execute(statement)


@contextmanager
def explained(what: str) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        raise StorageError(f"{what}: {error}") from error
