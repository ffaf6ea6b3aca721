"""`people/boxes` and `excavator/boxes` in, `site/events` out."""

from functools import partial
from typing import Any

from fieldbot_core.stages import WATCHING
from fieldbot_machine.nodes.camera_feed import PictureSize
from fieldbot_machine.nodes.event_outlet import EventOutlet
from fieldbot_machine.ros import incoming
from fieldbot_machine.ros.node import StageNode, run_node
from fieldbot_watch.site import SiteWatch


class SiteNode(StageNode):
    def __init__(self) -> None:
        super().__init__("site", ("dry_run",))
        site = self.settings.site
        self._watch = SiteWatch(site)
        self._events = EventOutlet(self, "site/events", site.folder, site.quota_mb)
        for stage in WATCHING["site_watch"]:
            self.listen(f"{stage}/boxes", partial(self._on_boxes, stage, PictureSize(self, stage)))
            self.health.need(f"{stage}/boxes")

    def _on_boxes(self, stage: str, pictures: PictureSize, message: Any) -> None:
        for event in self._watch.update(stage, incoming.boxes(message), pictures.size):
            self._events.send(event, self._watch.polygons(stage, pictures.size).values())


def main() -> None:
    run_node(SiteNode)
