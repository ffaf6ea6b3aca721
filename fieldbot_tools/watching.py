"""The two watching profiles in one process, for replay."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

from fieldbot_core.settings import Settings
from fieldbot_core.values import Floats, Picture
from fieldbot_tools.perceiving import Seen
from fieldbot_tools.reports.run_writer import RunWriter
from fieldbot_watch.journal import Journal, snapshot
from fieldbot_watch.line import Line
from fieldbot_watch.site import SiteWatch


class Watching:
    def __init__(self, settings: Settings, writer: RunWriter) -> None:
        self.writer = writer
        on_line = "appliance" in writer.stages
        self._site = SiteWatch(settings.site)
        self._line = Line(settings.line, writer.classes["appliance"]) if on_line else None
        self._topic = "line/decisions" if on_line else "site/events"
        self._name = self._topic.rpartition("/")[2]
        quota_mb = (settings.line if on_line else settings.site).quota_mb
        self._journal = Journal(writer.folder / f"{self._name}.jsonl", quota_mb)
        self._counts: Counter[str] = Counter()
        self._shown: Picture | None = None
        """The last picture with a box, which is where an item that has left was last seen."""

    def add(self, event: object) -> None:
        if not isinstance(event, Seen):
            return
        size, polygons = event.picture.size, list[Floats]()
        for stage in self.writer.stages if self._line is None else ():
            polygons += self._site.polygons(stage, size).values()
        for stage, boxes in event.boxes.items():
            self._shown = event.picture if len(boxes) else self._shown
            self._report(
                self._line.update(boxes, size) if self._line else self._site.update(stage, boxes, size), polygons
            )
        self.writer.add_picture(event, event.fault or "", polygons)

    def close(self, source: str, notes: list[str], figures: dict[str, Any]) -> dict[str, Any]:
        self._report(self._line.close() if self._line else [], [])
        return self.writer.close(source, notes, figures | {self._name: dict(self._counts) or None}, None)

    def _report(self, events: list[dict[str, Any]], polygons: Sequence[Floats]) -> None:
        for event in events:
            picture = snapshot(self._shown.pixels, event, polygons) if self._shown else None
            self._journal.write(event, picture)
            self._counts[event.get("process") or f"{event['label']} {event['kind']}"] += 1
            self.writer.add_message(self._topic, event["stamp_s"], {"data": json.dumps(event)})
