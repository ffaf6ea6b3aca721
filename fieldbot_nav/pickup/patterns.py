"""Finds scraps again by how they lie to each other, where GNSS alone is too unsure."""

import math
import sqlite3
from collections.abc import Iterator

import numpy as np

from fieldbot_core.position import Origin
from fieldbot_core.values import Floats
from fieldbot_nav.pickup.records import BANDS_A_DEGREE, BESIDE, DEGREE_M, SAME_PASS_M, Standing, Visit

UNSURE_M = 0.1
"""From this standard deviation between two places on, the nearest entry is as likely another scrap."""
_FURTHEST_M = 6.0
_AGREE_M = 0.06
_NEIGHBOURS, _AROUND_M = 16, 4.0
_FEWEST, _MOST_MOVES = 4, 1200
_CHANCE = 0.01


def pairs_by_pattern(database: sqlite3.Connection, visits: list[Visit]) -> Iterator[tuple[float, Visit, Visit]]:
    """For a few visits that lie together: each with the entries that it falls on, once their common error is off."""
    middle = visits[len(visits) // 2]
    if middle.latitude_deg is None or middle.longitude_deg is None or middle.accuracy_m is None:
        return
    if not (known := _unsure_around(database, middle.latitude_deg, middle.longitude_deg, middle.accuracy_m, middle)):
        return
    origin = Origin(middle.latitude_deg, middle.longitude_deg)
    statement = "SELECT * FROM visits WHERE id BETWEEN ? AND ? AND shift = ? AND latitude_deg NOTNULL"
    rows = database.execute(statement, (middle.id - 3 * _NEIGHBOURS, middle.id + 3 * _NEIGHBOURS, middle.shift))
    pattern = _places(origin, [Visit(*row) for row in rows])
    pattern = pattern[np.argsort(np.abs(pattern))[:_NEIGHBOURS]]
    for shift in {each.shift for each in known}:
        entries = [each for each in known if each.shift == shift]
        places, accuracy_m = _places(origin, entries), max(each.accuracy_m or 0 for each in entries)
        reach_m = min(4 * math.hypot(accuracy_m, middle.accuracy_m), _FURTHEST_M)
        if (error := common_error(pattern[np.abs(pattern) < _AROUND_M], places, reach_m)) is not None:
            gaps_m = np.abs(_places(origin, visits)[:, None] + error - places)
            for row, column in np.argwhere(gaps_m < 1.5 * _AGREE_M).tolist():
                if entries[column].standing == Standing.LATEST:
                    yield float(gaps_m[row, column]), visits[row], entries[column]


def common_error(pattern: Floats, known: Floats, reach_m: float) -> complex | None:
    """The move that lays most of the pattern on known places, unless chance might do as well. Places are complex."""
    moves = (known - pattern[:, None]).ravel()
    moves = moves[np.argsort(np.abs(moves))[:_MOST_MOVES]]
    if len(moves := moves[np.abs(moves) < reach_m]) < _FEWEST:
        return None
    moves = np.sort(moves)
    starts, ends = (np.searchsorted(moves.real, moves.real + side_m) for side_m in (-_AGREE_M, _AGREE_M))
    others = starts[:, None] + np.arange((ends - starts).max())
    votes = ((others < ends[:, None]) & (np.abs(moves.take(others, mode="clip") - moves[:, None]) <= _AGREE_M)).sum(1)
    best, count = moves[votes.argmax()], int(votes.max())
    # Scraps lie in strips, so chance is judged by the moves near the best one.
    near = np.count_nonzero(np.abs(moves - best) < 0.5) - count + 1
    expected = max(near * (_AGREE_M / 0.5) ** 2, len(moves) * (_AGREE_M / np.abs(moves).max(initial=0.5)) ** 2)
    by_chance = len(moves) * expected ** (count - 1) / math.factorial(min(count - 1, 100))
    if count < max(_FEWEST, len(pattern) / 3) or by_chance > _CHANCE:
        return None
    return complex(moves[np.abs(moves - best) <= _AGREE_M].mean())


def _unsure_around(
    database: sqlite3.Connection, latitude_deg: float, longitude_deg: float, accuracy_m: float, visit: Visit
) -> list[Visit]:
    """Entries of other passes."""
    north_deg = (_AROUND_M + _FURTHEST_M / 2) / DEGREE_M
    east_deg = north_deg / math.cos(math.radians(latitude_deg))
    south, north = (int((latitude_deg + side) * BANDS_A_DEGREE) for side in (-north_deg, north_deg))
    statement = (
        f"SELECT * FROM visits WHERE {BESIDE.format(bands=', '.join(map(str, range(south, north + 1))))} "
        "AND accuracy_m * accuracy_m >= ? AND (shift != ? OR abs(driven_m - ?) > ?)"
    )
    least = UNSURE_M**2 - accuracy_m**2
    values = longitude_deg - east_deg, longitude_deg + east_deg, least, visit.shift, visit.driven_m, 3 * SAME_PASS_M
    return [Visit(*row) for row in database.execute(statement, values)]


def _places(origin: Origin, visits: list[Visit]) -> Floats:
    degrees = np.array([(each.longitude_deg, each.latitude_deg) for each in visits], float).reshape(-1, 2)
    return np.asarray(origin.from_globe(degrees) @ (1, 1j))
