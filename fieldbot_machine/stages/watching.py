"""The stages of a fixed camera. Events go to a topic, and to a journal with a snapshot."""

from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from fieldbot_core.errors import InputError
from fieldbot_core.jobs import Job
from fieldbot_core.values import Boxes, Floats, Pixels
from fieldbot_machine.graph import Outputs, Surroundings
from fieldbot_machine.stages.pictures import CameraStage
from fieldbot_machine.stages.placing import Sizes
from fieldbot_machine.values import Capture, Classes, Event, PictureSize
from fieldbot_watch.journal import Journal, snapshot
from fieldbot_watch.line import Line
from fieldbot_watch.site import SiteWatch

_KEPT_S, _MOST_KEPT = 1.5, 45


class WatchingStage(CameraStage):
    def __init__(self, around: Surroundings, log: str, folder: str, quota_mb: float) -> None:
        """Each namespace, and so each camera, has a folder of its own."""
        self._journal = Journal((around.folder or Path(folder).expanduser() / around.namespace) / log, quota_mb)
        self._captures: deque[Capture] = deque(maxlen=_MOST_KEPT)
        self._sizes = Sizes()

    def add_size(self, job: Job, picture: PictureSize, now_s: float) -> None:
        self._sizes[job] = picture.size

    def report(self, now_s: float) -> dict[str, object]:
        return {"log": str(self._journal.log.absolute())}

    def _take(self, capture: Capture, now_s: float) -> Outputs:
        self._captures.append(capture)
        while capture.stamp_s - self._captures[0].stamp_s > _KEPT_S:
            self._captures.popleft()
        return ()

    def _logged(self, entry: dict[str, Any], polygons: Iterable[Floats] = ()) -> Event:
        """A full disk does not keep an event from the topic. It shows until an event has been written again."""
        try:
            self._journal.write(entry, self._snapshot(entry, polygons))
            self.warning = None
        except InputError as error:
            self.warning = str(error)
        return Event(entry)

    def _snapshot(self, entry: dict[str, Any], polygons: Iterable[Floats]) -> Pixels | None:
        if nearest := min(self._captures, key=lambda each: abs(each.stamp_s - entry["stamp_s"]), default=None):
            with suppress(InputError):
                return snapshot(nearest.read().pixels, entry, polygons)
        return None


class SiteStage(WatchingStage):
    def __init__(self, around: Surroundings) -> None:
        site = around.settings.site
        super().__init__(around, "events.jsonl", site.folder, site.quota_mb)
        self._watch = SiteWatch(site)

    def add_boxes(self, job: Job, boxes: Boxes, now_s: float) -> Outputs:
        polygons = self._watch.polygons(job.kind, self._sizes[job]).values()
        return [self._logged(entry, polygons) for entry in self._watch.update(job.kind, boxes, self._sizes[job])]


class LineStage(WatchingStage):
    def __init__(self, around: Surroundings) -> None:
        line = around.settings.line
        super().__init__(around, "decisions.jsonl", line.folder, line.quota_mb)
        self._classes: list[str] = []
        self._line = Line(line, self._classes)

    def add_classes(self, classes: Classes, now_s: float) -> None:
        self._classes[:] = classes.names

    def add_boxes(self, job: Job, boxes: Boxes, now_s: float) -> Outputs:
        if not set(boxes.class_ids.tolist()) <= set(range(len(self._classes))):
            raise InputError(f"a box has a class that {job.name}/classes has not named")
        return [self._logged(entry) for entry in self._line.update(boxes, self._sizes[job])]

    def close(self, now_s: float) -> Outputs:
        return [self._logged(entry) for entry in self._line.close()]
