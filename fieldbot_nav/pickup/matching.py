"""Tells which visits were to the same scrap: on another pass, in reverse or on another day."""

import itertools
import math
import sqlite3
from collections.abc import Iterable, Iterator

import numpy as np

from fieldbot_core.position import Origin
from fieldbot_nav.pickup.patterns import UNSURE_M, pairs_by_pattern
from fieldbot_nav.pickup.records import BANDS_A_DEGREE, BESIDE, DEGREE_M, SAME_PASS_M, Standing, Visit

DRIFT = 0.01
"""Odometry may be off by this share of the distance driven."""
_FURTHEST_M = 3 * UNSURE_M
_HOPELESS_M = 1.0
"""With a doubt between the two, only an entry that lies very near is taken for the same."""
_IN_A_PATTERN = 6
_LATEST = f"SELECT * FROM visits WHERE standing = {Standing.LATEST.value} AND "
_IN_ODOM = _LATEST + "shift = ? AND CAST(y_m AS INTEGER) IN (?, ?) AND x_m BETWEEN ? AND ?"
_ON_GLOBE = _LATEST + BESIDE.format(bands="?, ?")


def settle(database: sqlite3.Connection, visits: Iterable[Visit], merge_m: float, are_newest: bool = True) -> None:
    """Joins each open visit to the scrap that an earlier one found at its place. The closest pairs come first."""
    for _, group in itertools.groupby(visits, lambda visit: (visit.shift, (visit.driven_m or 0) // SAME_PASS_M)):
        while batch := list(itertools.islice(group, 1000)):
            pairs = [pair for visit in batch for pair in _pairs(database, visit, merge_m)]
            for start in range(0, len(batch), _IN_A_PATTERN):
                pairs += pairs_by_pattern(database, batch[start : start + _IN_A_PATTERN])
            database.executemany(
                f"UPDATE visits SET standing = {Standing.LATEST.value} WHERE id = ?", [(each.id,) for each in batch]
            )
            _join(database, [pair[1:] for pair in sorted(pairs, key=lambda pair: pair[0])], are_newest)


def _join(database: sqlite3.Connection, pairs: list[tuple[Visit, Visit]], are_newest: bool) -> None:
    taken: set[int] = set()
    for visit, known in pairs:
        earlier, later = (known, visit) if are_newest or known.stamp_s <= visit.stamp_s else (visit, known)
        if earlier.confirmed or taken & {visit.id, known.id}:  # What was surely picked cannot lie there again.
            continue
        taken |= {visit.id, known.id}
        database.executemany(
            "UPDATE visits SET scrap = ?, visits = ?, standing = ? WHERE id = ?",
            [
                (known.scrap or known.id, known.visits + 1, standing.value, each.id)
                for each, standing in ((earlier, Standing.EARLIER), (later, Standing.LATEST))
            ],
        )


def _pairs(database: sqlite3.Connection, visit: Visit, merge_m: float) -> Iterator[tuple[float, Visit, Visit]]:
    """The known entries that may be this scrap, with their distance. Each frame that the two share gets its say."""
    for known, gap_m, doubt_m in itertools.chain(
        _near_in_odom(database, visit), _near_on_globe(database, visit, merge_m)
    ):
        if gap_m <= merge_m + doubt_m:
            yield gap_m, visit, known


def _driven_between_m(visit: Visit, known: Visit) -> float:
    return abs((visit.driven_m or 0) - (known.driven_m or 0)) if visit.shift == known.shift else math.inf


def _near_in_odom(database: sqlite3.Connection, visit: Visit) -> Iterator[tuple[Visit, float, float]]:
    """After a long way round, only odometry that has not drifted finds the scrap again."""
    bands = int(visit.y_m - _FURTHEST_M), int(visit.y_m + _FURTHEST_M)
    for row in database.execute(_IN_ODOM, (visit.shift, *bands, visit.x_m - _FURTHEST_M, visit.x_m + _FURTHEST_M)):
        known = Visit(*row)
        driven_m = _driven_between_m(visit, known)
        if driven_m > SAME_PASS_M and _doubt_on_globe_m(visit, known) >= _FURTHEST_M:
            doubt_m = DRIFT * driven_m if DRIFT * driven_m < _FURTHEST_M else 0
            yield known, math.hypot(known.x_m - visit.x_m, known.y_m - visit.y_m), doubt_m


def _near_on_globe(database: sqlite3.Connection, visit: Visit, merge_m: float) -> Iterator[tuple[Visit, float, float]]:
    if visit.latitude_deg is None or visit.longitude_deg is None or 3 * (visit.accuracy_m or 0) > _HOPELESS_M:
        return
    north_deg = _FURTHEST_M / DEGREE_M
    east_deg = north_deg / math.cos(math.radians(visit.latitude_deg))
    bands = (int((visit.latitude_deg + side) * BANDS_A_DEGREE) for side in (-north_deg, north_deg))
    for row in database.execute(_ON_GLOBE, (*bands, visit.longitude_deg - east_deg, visit.longitude_deg + east_deg)):
        known = Visit(*row)
        if _driven_between_m(visit, known) > SAME_PASS_M and (doubt_m := _doubt_on_globe_m(visit, known)) < _HOPELESS_M:
            place = np.array([known.longitude_deg, known.latitude_deg])
            gap_m = math.hypot(*Origin(visit.latitude_deg, visit.longitude_deg).from_globe(place))
            yield known, gap_m, doubt_m if doubt_m < _FURTHEST_M else merge_m


def _doubt_on_globe_m(visit: Visit, known: Visit) -> float:
    return 3 * math.hypot(*(math.inf if each.accuracy_m is None else each.accuracy_m for each in (visit, known)))
