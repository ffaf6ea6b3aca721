"""The stages that read cameras, in one process. They take the pictures that their nodes would."""

from dataclasses import dataclass, field

from fieldbot_core.settings import Settings
from fieldbot_core.stages import CAMERA_OF, Pace, cameras_of
from fieldbot_core.stamps import is_straggler
from fieldbot_core.values import Boxes, Frame, Mask, Picture
from fieldbot_perception.backends.choice import Opener, open_backend
from fieldbot_perception.detector import stage_detector
from fieldbot_perception.picture_check import PictureCheck
from fieldbot_perception.segmenter import Segmenter


@dataclass(frozen=True)
class Seen:
    camera: str
    picture: Picture
    fault: str | None = None
    mask: Mask | None = None
    boxes: dict[str, Boxes] = field(default_factory=dict)
    """By stage, for those that took the picture."""


class Perception:
    def __init__(self, settings: Settings, stages: tuple[str, ...], opener: Opener = open_backend) -> None:
        self._segmenter = Segmenter(settings.road, opener) if "road" in stages else None
        self._detectors = {stage: stage_detector(stage, settings, opener) for stage in stages if stage != "road"}
        self._paces = {stage: Pace(getattr(settings, stage).max_hz) for stage in self._detectors}
        self._checks = {camera: PictureCheck(camera) for camera in cameras_of(stages)}
        self._last_s: dict[str, float] = {}
        self.classes = {stage: detector.manifest.classes for stage, detector in self._detectors.items()}

    def reads(self, camera: str) -> bool:
        return camera in self._checks

    def look(self, frame: Frame) -> Seen | None:
        """None for a picture that is out of order."""
        camera, picture = frame.camera, frame.picture
        if is_straggler(picture.stamp_s, self._last_s.get(camera)):
            return None
        self._last_s[camera] = picture.stamp_s
        mask = self._segmenter.segment(picture) if self._segmenter and camera == CAMERA_OF["road"] else None
        boxes = {
            stage: detector.detect(picture)
            for stage, detector in self._detectors.items()
            if CAMERA_OF[stage] == camera and self._paces[stage].takes(picture.stamp_s)
        }
        return Seen(camera, picture, self._checks[camera].fault(picture), mask, boxes)
