"""Events on a work site: one for each episode."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from fieldbot_core.values import Boxes, Floats
from fieldbot_core.watch_settings import SiteSettings
from fieldbot_watch.tracks import Track, Tracks

_WATCHED = {"people": ("person", "vehicle"), "excavator": ("excavator",)}
"""By detector, its first classes."""
_PERSON_HEIGHT_M = 1.7
"""A person is the picture's only scale."""
_BASE = 0.25
"""The lowest share of a vehicle's box, where it stands on the ground."""
_SEEN_SHARE = 0.5
"""An episode must show in this share of its pictures, so that stray boxes do not add up to one."""
_WHOLE_PICTURE = {"picture": [0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0, 1.0]}


@dataclass(frozen=True)
class _Situation:
    kind: str
    zone: str | None
    label: str
    tracks: tuple[Track, ...]


@dataclass
class _Episode:
    start_s: float
    seen_s: float
    sightings: int = 0
    pictures: int = 0
    reported: bool = False


class SiteWatch:
    def __init__(self, settings: SiteSettings) -> None:
        self._settings = settings
        drawn = settings.zones or settings.protected
        self._zones = {"people": settings.zones, "excavator": settings.protected} if drawn else {}
        ids = itertools.count(1)
        self._tracks = {label: Tracks(settings.clear_s, ids) for labels in _WATCHED.values() for label in labels}
        self._episodes: dict[str, dict[_Situation, _Episode]] = {detector: {} for detector in _WATCHED}

    def polygons(self, detector: str, size: tuple[int, int]) -> dict[str, Floats]:
        """In pixels."""
        return {
            name: (np.reshape(shares, (-1, 2)) * size).astype(np.float32)
            for name, shares in self._zones.get(detector, _WHOLE_PICTURE).items()
        }

    def update(self, detector: str, boxes: Boxes, size: tuple[int, int]) -> list[dict[str, Any]]:
        """The events that this picture's boxes complete."""
        now_s, limits = boxes.stamp_s, self._settings
        episodes = self._episodes[detector] = {
            key: episode
            for key, episode in self._episodes[detector].items()
            if abs(now_s - episode.seen_s) <= limits.clear_s
        }
        if detector == "people":
            boxes = boxes.where(boxes.scores >= limits.min_people_score)
        present = list(self._situations(detector, boxes, size))
        for situation in present:
            episode = episodes.setdefault(situation, _Episode(now_s, now_s))
            episode.seen_s, episode.sightings = now_s, episode.sightings + 1
        events = []
        for situation, episode in list(episodes.items()):
            episode.pictures += 1
            lasted = now_s - episode.start_s + 1e-6 >= (limits.stay_s if detector == "excavator" else limits.hold_s)
            if not episode.reported and episode.sightings < _SEEN_SHARE * episode.pictures:
                del episodes[situation]
            elif not episode.reported and lasted and situation in present:
                episode.reported = True
                events.append(_event(situation, episode))
        return events

    def _situations(self, detector: str, boxes: Boxes, size: tuple[int, int]) -> Iterator[_Situation]:
        seen = {}
        for class_id, label in enumerate(_WATCHED[detector]):
            self._tracks[label].drop_lost(boxes.stamp_s)
            seen[label] = self._tracks[label].follow(boxes.corners[boxes.class_ids == class_id], boxes.stamp_s)
        for (zone, polygon), (label, tracks) in itertools.product(self.polygons(detector, size).items(), seen.items()):
            for track in tracks:
                if cv2.pointPolygonTest(polygon, np.minimum(_feet(track), np.subtract(size, 1)).tolist(), False) >= 0:
                    yield _Situation("stays" if detector == "excavator" else "enters", zone, label, (track,))
        for person, vehicle in itertools.product(seen.get("person", ()), seen.get("vehicle", ())):
            if _gap_m(person, vehicle) <= self._settings.near_m:
                yield _Situation("near_vehicle", None, "person", (person, vehicle))


def _feet(track: Track) -> Floats:
    x1, _, x2, y2 = track.corners
    return np.array([(x1 + x2) / 2, y2])


def _gap_m(person: Track, vehicle: Track) -> float:
    """In the picture's plane, so depth counts for less than it is. Someone in the cab is not near."""
    (x, y), (x1, y1, x2, y2) = _feet(person), vehicle.corners
    base = y2 - _BASE * (y2 - y1)
    if x1 < person.corners[0] and person.corners[2] < x2 and y1 < person.corners[1] and y < y2 - 2 * _BASE * (y2 - y1):
        return np.inf
    gap_px = np.hypot(max(x1 - x, x - x2, 0), max(base - y, y - y2, 0))
    return float(gap_px * _PERSON_HEIGHT_M / max(y - person.corners[1], 1))


def _event(situation: _Situation, episode: _Episode) -> dict[str, Any]:
    return {
        "stamp_s": round(episode.seen_s, 3),
        "since_s": round(episode.start_s, 3),
        "kind": situation.kind,
        "label": situation.label,
        "zone": situation.zone,
        "tracks": [track.id for track in situation.tracks],
        "boxes": [track.corners.round(1).tolist() for track in situation.tracks],
    }
