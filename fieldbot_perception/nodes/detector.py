"""Down pictures in, `film/boxes` out."""

from collections.abc import Callable
from typing import Any

from fieldbot_core.drawing import draw_boxes
from fieldbot_core.ros import outgoing
from fieldbot_core.ros.node import StageNode, run_node
from fieldbot_core.values import Picture, Pixels
from fieldbot_perception.detector import Detector
from fieldbot_perception.nodes import detections
from fieldbot_perception.nodes.picture_feed import PictureFeed


class DetectorNode(StageNode):
    def __init__(self) -> None:
        super().__init__("film_detector")
        film = self.settings.film
        self._detector = Detector(film.model, film.threads, film.min_score, film.input_px)
        self.health.values |= {"model": film.model, "backend": self._detector.backend.name}
        self._boxes = self.outlet("film/boxes")
        self._detections = self.outlet("film/detections", detections.TYPE) if detections.AVAILABLE else None
        PictureFeed(self, "film", "down", self._process)

    def _process(self, picture: Picture, header: Any) -> Callable[[Pixels], None]:
        boxes, classes = self._detector.detect(picture), self._detector.manifest.classes
        self._boxes.send(outgoing.boxes(header, boxes))
        if self._detections:
            self._detections.send(detections.detections(header, boxes, classes))
        return lambda pixels: draw_boxes(pixels, boxes, classes)


def main() -> None:
    run_node(DetectorNode)


if __name__ == "__main__":
    main()
