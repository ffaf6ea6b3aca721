"""What a field's file holds: shifts, each visit to a scrap, and marks on the ground."""

from enum import Enum, IntEnum
from typing import NamedTuple

FORMAT_VERSION = 2
BANDS_A_DEGREE = 100_000
"""Places are indexed in bands about a metre wide, and along each band."""
DEGREE_M = 110_500.0
"""Of latitude, at least."""
SAME_PASS_M = 6.0
"""Two entries that were made within this distance driven lay on the map together, which kept them apart."""


class Shift(NamedTuple):
    """From a start to its end, or to a jump of the odometry. Its `x_m` and `y_m` mean nothing in another shift."""

    id: int
    key: str
    """The same in every file that it is merged into."""
    started_s: float | None = None
    ended_s: float | None = None
    driven_m: float | None = None
    tool_m: float | None = None
    tool_seen_m: float | None = None
    """How much of the tool's width the cameras see."""
    area_m2: float | None = None
    """The ground seen, for a map of format 1, which has no marks."""


class Standing(IntEnum):
    OPEN = 0
    """Not yet compared with earlier visits."""
    LATEST = 1
    EARLIER = 2


class Visit(NamedTuple):
    """A scrap as one pass found it and left it."""

    id: int
    shift: int
    x_m: float
    y_m: float
    state: str
    length_m: float
    width_m: float
    score: float
    sightings: int
    failures: int
    stamp_s: float
    confirmed: bool = False
    driven_m: float | None = None
    longitude_deg: float | None = None
    latitude_deg: float | None = None
    accuracy_m: float | None = None
    scrap: int | None = None
    """The id of the scrap's first visit, if this is not it."""
    visits: int = 1
    standing: int = Standing.OPEN.value


class Kind(str, Enum):
    TRACK = "track"
    STOP = "stop"
    SEEN = "seen"
    WORKED = "worked"


class Mark(NamedTuple):
    """A point. Those of a strip of ground come in pairs: its right edge, then its left."""

    id: int | None
    shift: int
    kind: str
    line: int
    """Which strip of the shift it belongs to."""
    stamp_s: float
    x_m: float
    y_m: float
    cause: str | None = None
    longitude_deg: float | None = None
    latitude_deg: float | None = None
    accuracy_m: float | None = None


Record = Shift | Visit | Mark
TABLES: dict[type[Record], str] = {Shift: "shifts", Visit: "visits", Mark: "marks"}
_CREATIONS = "".join(
    f"CREATE TABLE {name} (id INTEGER PRIMARY KEY, {', '.join(kind._fields[1:])});" for kind, name in TABLES.items()
)
_BAND = f"CAST(latitude_deg * {BANDS_A_DEGREE} AS INTEGER)"
BESIDE = f"standing != {Standing.OPEN.value} AND {_BAND} IN ({{bands}}) AND longitude_deg BETWEEN ? AND ?"
"""The condition that the index of the globe serves."""
SCHEMA = f"""
BEGIN;
PRAGMA user_version = {FORMAT_VERSION};
{_CREATIONS}
CREATE INDEX open_visits ON visits (id) WHERE standing = {Standing.OPEN.value};
CREATE INDEX in_odom ON visits (shift, CAST(y_m AS INTEGER), x_m) WHERE standing = {Standing.LATEST.value};
CREATE INDEX on_globe ON visits ({_BAND}, longitude_deg) WHERE standing != {Standing.OPEN.value};
CREATE VIEW scraps AS SELECT coalesce(scrap, id) AS id, {", ".join(Visit._fields[1:-3])}, visits
    FROM visits WHERE standing != {Standing.EARLIER.value};
COMMIT;
"""
