"""Keeps one shift's record in the field's file: scraps, the ground seen and worked, the track and the stops."""

import itertools
import math
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, TypeVar
from uuid import uuid4

import numpy as np

from fieldbot_core.causes import Cause
from fieldbot_core.poses import Pose
from fieldbot_core.position import Anchor
from fieldbot_core.values import Floats
from fieldbot_nav.pickup.bridge import SURE_M, Bridge
from fieldbot_nav.pickup.looks import Extent
from fieldbot_nav.pickup.matching import DRIFT
from fieldbot_nav.pickup.records import TABLES, Kind, Mark, Record, Shift, Visit
from fieldbot_nav.pickup.scrap import Scrap
from fieldbot_nav.pickup.store import MapStore
from fieldbot_nav.pickup.swath import Swath, is_far

_WHOLE_M, _CUT_M = 0.01, 0.04
"""One standard deviation of a scrap's place in `odom`, if a picture has shown it whole and if none has."""
_KEPT_ANCHORS = 40
_MOST_UNSAVED = 10_000
_MOST_PLACED_LATE = 2000
"""So many visits, and as many marks, get their place on the globe from an anchor that comes after them."""
Placed = TypeVar("Placed", Visit, Mark)


class Logbook:
    def __init__(self, store: MapStore, shift_id: int) -> None:
        self._store = store
        self.shift = Shift(shift_id, uuid4().hex, driven_m=0.0)
        self._saved_shift: Shift | None = None
        self._anchors: deque[Anchor] = deque(maxlen=_KEPT_ANCHORS)
        self._driven_m = self._anchored_m = 0.0
        self._sure: tuple[Anchor, float] | None = None
        """The last anchor under RTK, and the distance driven until then."""
        self._pose: Pose | None = None
        self._tracked: Pose | None = None
        self._swaths: dict[tuple[Kind, str], Swath] = {}
        self._lines: dict[tuple[Kind, str], int] = {}
        self._new_lines = itertools.count(1)
        self._visits: dict[int, Visit] = {}
        """Of the scraps on the map, as last noted."""
        self._changed: dict[int, Visit] = {}
        self._marks: deque[Mark] = deque(maxlen=_MOST_UNSAVED)
        self._finished: deque[Visit] = deque(maxlen=_MOST_UNSAVED)
        self._gone: set[int] = set()

    def add_anchor(self, anchor: Anchor) -> None:
        if anchor.has_heading:
            self._anchors.append(anchor)
            self._anchored_m = self._driven_m
            if len(self._anchors) == 1:
                self._place_again(self._on_globe)
            if anchor.accuracy_m <= SURE_M:
                last, self._sure = self._sure, (anchor, self._driven_m)
                if last and (bridge := Bridge(last[0], anchor, self._driven_m - last[1])).holds:
                    self._place_again(partial(_bridged, bridge), last[0].stamp_s)

    def add_pose(self, pose: Pose) -> None:
        last, self._pose = self._pose or pose, pose
        self._driven_m += math.hypot(pose.x_m - last.x_m, pose.y_m - last.y_m)
        if self._tracked is None or is_far(self._tracked, pose):
            self._mark_machine(Kind.TRACK)
            self._tracked = pose
        started_s = pose.stamp_s if self.shift.started_s is None else self.shift.started_s
        if self._driven_m != self.shift.driven_m or self.shift.ended_s is None:
            self.shift = self.shift._replace(started_s=started_s, ended_s=pose.stamp_s, driven_m=self._driven_m)

    def add_stop(self, cause: Cause) -> None:
        self._mark_machine(Kind.STOP, cause.value)

    def sweep(self, kind: Kind, name: str, pose: Pose | None, view: Extent | None) -> None:
        """Without a pose or a view, that camera's or tool's strip ends."""
        if (key := (kind, name)) not in self._swaths:
            self._swaths[key] = Swath(partial(self._mark_strip, key))
        if pose and view:
            self._swaths[key].sweep(pose, view)
        else:
            self._swaths[key].end()

    def note(self, scraps: Sequence[Scrap], finished: Sequence[Scrap] = ()) -> None:
        for visit in map(self._visit, (*scraps, *finished)):
            if self._visits.get(visit.id) != visit:
                self._visits[visit.id] = self._changed[visit.id] = visit
                self._gone.discard(visit.id)
        for scrap in finished:
            self._changed.pop(scrap.id, None)
            self._finished.append(self._visits.pop(scrap.id))

    def strike(self, scraps: Iterable[Scrap]) -> None:
        for scrap in scraps:
            self._changed.pop(scrap.id, None)
            if self._visits.pop(scrap.id, None):
                self._gone.add(scrap.id)

    def end(self) -> None:
        for swath in self._swaths.values():
            swath.end()
        self._mark_machine(Kind.TRACK)

    def save(self) -> None:
        """What cannot be written waits for the next try."""
        shifts = [self.shift] if self.shift != self._saved_shift else []
        records: list[Record] = [*shifts, *self._changed.values(), *self._finished, *self._marks]
        self._store.save(records, self._gone, self._finished)
        self._saved_shift = self.shift
        for unsaved in (self._changed, self._finished, self._marks, self._gone):
            unsaved.clear()

    def _visit(self, scrap: Scrap) -> Visit:
        x_m, y_m = scrap.centre.tolist()
        last = self._visits.get(scrap.id)
        found = scrap.state.value, *scrap.size_m, scrap.score, scrap.sightings, scrap.failures, scrap.stamp_s
        visit = Visit(scrap.id, self.shift.id, x_m, y_m, *found, scrap.confirmed, self._driven_m)
        visit = visit._replace(driven_m=last.driven_m) if last else visit
        if last and last.accuracy_m is not None and (x_m, y_m) == (last.x_m, last.y_m):
            return visit._replace(
                longitude_deg=last.longitude_deg, latitude_deg=last.latitude_deg, accuracy_m=last.accuracy_m
            )
        # Odometry slips, so the anchor from the time of the looks fits their boxes best.
        anchor = min(self._anchors, key=lambda each: abs(each.stamp_s - scrap.placed_s), default=None)
        return self._on_globe([visit], anchor, _WHOLE_M if scrap.whole_weight else _CUT_M)[0]

    def _mark_machine(self, kind: Kind, cause: str | None = None) -> None:
        if pose := self._pose:
            self._marks += self._on_globe(
                [Mark(None, self.shift.id, kind.value, 0, pose.stamp_s, pose.x_m, pose.y_m, cause)]
            )

    def _mark_strip(self, key: tuple[Kind, str], begins: bool, stamp_s: float, ends: Floats) -> None:
        if begins:
            self._lines[key] = next(self._new_lines)
        self._marks += self._on_globe(
            [Mark(None, self.shift.id, key[0].value, self._lines[key], stamp_s, *end) for end in ends.tolist()]
        )

    def _on_globe(self, records: list[Placed], anchor: Anchor | None = None, own_m: float = 0.0) -> list[Placed]:
        """Each with its place by that anchor, or by the newest."""
        if not (records and self._anchors):
            return records
        anchor = anchor or self._anchors[-1]
        points = np.array([(each.x_m, each.y_m) for each in records])
        away_m = np.hypot(*(points - (anchor.machine_x_m, anchor.machine_y_m)).T)
        drift_m = DRIFT * np.maximum(away_m, self._driven_m - self._anchored_m)
        accuracies_m = np.round(np.sqrt(anchor.accuracy_at(points) ** 2 + drift_m**2 + own_m**2), 4).tolist()
        return [
            each._replace(longitude_deg=longitude, latitude_deg=latitude, accuracy_m=accuracy_m)
            for each, (longitude, latitude), accuracy_m in zip(
                records, anchor.to_globe(points).tolist(), accuracies_m, strict=True
            )
        ]

    def _place_again(self, placed: Callable[[list[Any]], list[Any]], since_s: float = -math.inf) -> None:
        self.save()
        for kind in (Visit, Mark):
            newest = f"SELECT * FROM {TABLES[kind]} ORDER BY id DESC LIMIT {_MOST_PLACED_LATE}"
            own = f"SELECT * FROM ({newest}) WHERE shift = ? AND stamp_s > ?"
            records = placed([kind(*row) for row in self._store.database.execute(own, (self.shift.id, since_s))])
            self._store.save(records)
            if kind is Visit:
                self._visits |= {visit.id: visit for visit in records if visit.id in self._visits}


def _bridged(bridge: Bridge, records: list[Placed]) -> list[Placed]:
    """Those that it places more surely."""
    degrees, accuracies_m = bridge.to_globe(np.array([(each.x_m, each.y_m) for each in records]).reshape(-1, 2))
    return [
        each._replace(longitude_deg=longitude, latitude_deg=latitude, accuracy_m=accuracy_m)
        for each, (longitude, latitude), accuracy_m in zip(
            records, degrees.tolist(), np.hypot(accuracies_m, _CUT_M).round(4).tolist(), strict=True
        )
        if accuracy_m < (each.accuracy_m or math.inf)
    ]
