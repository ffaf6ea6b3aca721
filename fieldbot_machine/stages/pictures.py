"""The stages that run a model on a camera's pictures."""

from abc import ABC, abstractmethod
from dataclasses import replace
from functools import cached_property

from fieldbot_core.causes import Reason
from fieldbot_core.errors import InputError
from fieldbot_core.explanations import explain
from fieldbot_core.jobs import Job
from fieldbot_core.stamps import Pace, is_straggler, wrong_clock
from fieldbot_core.values import Boxes, Picture
from fieldbot_machine.graph import Outputs, Stage, Surroundings
from fieldbot_machine.stages.spare_copies import SpareCopies
from fieldbot_machine.strain import Strain
from fieldbot_machine.values import Annotated, Busy, Capture, Classes, PictureSize
from fieldbot_perception.detector import detector_for
from fieldbot_perception.picture_check import PictureCheck
from fieldbot_perception.segmenter import Segmenter

_STRAINED_ROAD_HZ, _BUSY_HZ = 15.0, 2.0


class CameraStage(Stage, ABC):
    @cached_property
    def _copies(self) -> SpareCopies:
        return SpareCopies()

    def add_picture(self, capture: Capture, now_s: float) -> Outputs:
        self._copies.note_raw()
        return self._take(capture, now_s)

    def add_copy(self, capture: Capture, now_s: float) -> Outputs:
        return self._take(capture, now_s) if self._copies.is_needed() else ()

    @abstractmethod
    def _take(self, capture: Capture, now_s: float) -> Outputs: ...


class ModelStage(CameraStage):
    """A picture that is not to be driven by still gets its result, and a reason tells the gate why."""

    def __init__(self, job: Job, model: str, backend: str, pace: Pace) -> None:
        self._camera, self._check, self._pace = job.camera, PictureCheck(job.camera), pace
        self._values: dict[str, object] = {"model": model, "backend": backend}
        self._last_s: float | None = None
        self._out_of_order, self._busy_pace = 0, Pace(_BUSY_HZ)

    def refuse(self, source: str, error: InputError, now_s: float) -> Outputs:
        return [error.reason(f"the {self._camera} camera")]

    def report(self, now_s: float) -> dict[str, object]:
        return self._values | {"out of order": self._out_of_order, "strain": self.strain.name.lower()}

    def _take(self, capture: Capture, now_s: float) -> Outputs:
        if is_straggler(capture.stamp_s, self._last_s):
            self._out_of_order += capture.stamp_s != self._last_s
            return
        self._last_s = capture.stamp_s
        if not self._wants(capture.stamp_s):
            return
        if self.strain is Strain.SLOW_DOWN and self._busy_pace.takes(capture.stamp_s):
            yield Busy()
        picture = capture.read()
        fault = self._check.fault(picture)
        if clock := wrong_clock(picture.stamp_s, now_s):
            fault = Reason(clock, f"the {self._camera} camera")
        self.warning = explain(fault) if fault else None
        self._values["age (s)"] = f"{now_s - picture.stamp_s:.3f}"
        if fault:
            yield fault
        yield PictureSize(picture.size)
        yield from self._results(picture, capture.frame)

    def _wants(self, stamp_s: float) -> bool:
        return self._pace.takes(stamp_s)

    @abstractmethod
    def _results(self, picture: Picture, frame: str) -> Outputs: ...


class SegmenterStage(ModelStage):
    def __init__(self, job: Job, around: Surroundings) -> None:
        self._segmenter = Segmenter(around.settings.road, around.opener)
        super().__init__(job, around.settings.road.model, self._segmenter.backend.name, Pace(_STRAINED_ROAD_HZ))

    def _wants(self, stamp_s: float) -> bool:
        return self.strain < Strain.FEWER_ROAD_PICTURES or super()._wants(stamp_s)

    def _results(self, picture: Picture, frame: str) -> Outputs:
        mask = replace(self._segmenter.segment(picture), frame=frame)
        return [mask, Annotated(picture, mask)]


class DetectorStage(ModelStage):
    def __init__(self, job: Job, around: Surroundings) -> None:
        self._detector, settings = (
            detector_for(job.kind, around.settings, around.opener),
            getattr(around.settings, job.kind),
        )
        super().__init__(job, settings.model, self._detector.backend.name, Pace(settings.max_hz))

    def start(self) -> Outputs:
        return [Classes(self._detector.manifest.classes)]

    def _results(self, picture: Picture, frame: str) -> Outputs:
        return self._shown(picture, replace(self._detector.detect(picture), frame=frame))

    def _shown(self, picture: Picture, boxes: Boxes) -> Outputs:
        return [boxes, Annotated(picture, boxes, self._detector.manifest.classes)]
