"""Front pictures in, `road/mask` out."""

from collections.abc import Callable
from typing import Any

from fieldbot_core.drawing import draw_mask
from fieldbot_core.values import Picture, Pixels
from fieldbot_machine.nodes.picture_feed import OVERLAY_SEGMENT_MIB, PictureFeed
from fieldbot_machine.ros import outgoing
from fieldbot_machine.ros.node import StageNode, run_node
from fieldbot_perception.segmenter import Segmenter


class SegmenterNode(StageNode):
    def __init__(self) -> None:
        super().__init__("segmenter")
        self._segmenter = Segmenter(self.settings.road)
        self.health.values |= {"model": self.settings.road.model, "backend": self._segmenter.backend.name}
        self._masks = self.outlet("road/mask")
        PictureFeed(self, "road", self._process)

    def _process(self, picture: Picture, header: Any) -> Callable[[Pixels], None]:
        mask = self._segmenter.segment(picture)
        self._masks.send(outgoing.image(header, mask.pixels))
        return lambda pixels: draw_mask(pixels, mask)


def main() -> None:
    run_node(SegmenterNode, OVERLAY_SEGMENT_MIB)
