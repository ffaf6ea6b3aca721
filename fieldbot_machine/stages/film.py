"""The film detector: it skips pictures that show little new ground, and looks at the others more sharply."""

import math
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from fieldbot_core.camera import Camera
from fieldbot_core.errors import InputError
from fieldbot_core.jobs import Job
from fieldbot_core.lens import Lens
from fieldbot_core.poses import Pose, PoseHistory
from fieldbot_core.rig import Rig
from fieldbot_core.values import Picture
from fieldbot_machine.graph import Outputs, Surroundings
from fieldbot_machine.stages.pictures import DetectorStage
from fieldbot_machine.strain import Strain
from fieldbot_machine.values import Capture
from fieldbot_nav.pickup.evidence import HINT
from fieldbot_nav.pickup.looks import Extent, Look, LookPace, finest_px, view_of
from fieldbot_perception.detector import Size
from fieldbot_perception.sharp_look import inputs_within, look

_LONGEST_LOOK = 4
"""In plain looks. The gate hears nothing during a look."""
_AT_TWO_SCALES = 0.94
"""Of the threshold. False boxes score lower where two scales must agree."""
_FINEST_M = 0.0015
"""With smaller pixels, large scraps outgrow what a detector is trained on."""


class FilmStage(DetectorStage):
    def __init__(self, job: Job, around: Surroundings) -> None:
        super().__init__(job, around)
        self._detector.steady = not self._detector.is_scalable  # Otherwise it has up to five inputs.
        own = around.settings.camera(job.camera)
        self._around, self._rig, self._delay_s = around, Rig(job.camera, own), own.delay_s
        self._poses, self._looks = PoseHistory(), LookPace(around.settings.film.looks)
        self._is_warm = self._is_at_picture = False
        self._ways_to_look = lru_cache(maxsize=1)(self._find_ways_to_look)

    def add_pose(self, pose: Pose, now_s: float) -> None:
        self._poses.add(pose)

    def add_lens(self, lens: Lens | InputError, now_s: float) -> None:
        self._rig.reported_lens = lens

    def refuse(self, source: str, error: InputError, now_s: float) -> Outputs:
        """Bad odometry is no fault of the camera, and the gate hears of it by itself."""
        was_at_picture, self._is_at_picture = self._is_at_picture, False
        return super().refuse(source, error, now_s) if was_at_picture else ()

    def _take(self, capture: Capture, now_s: float) -> Outputs:
        self._is_at_picture = True
        yield from super()._take(capture, now_s)
        self._is_at_picture = False

    def _results(self, picture: Picture, frame: str) -> Outputs:
        yield Look(picture.stamp_s, frame)
        camera = self._placed(picture, frame)
        view, choices = self._ways_to_look(camera, picture.size)
        detector, pose = self._detector, self._poses.at(picture.stamp_s - self._delay_s)
        sharpest = 1 + choices.index(choices[-1]) if self.strain < Strain.NO_SPARE_LOOKS else None
        if not (budget := self._looks.budget(view, pose, sharpest)):
            return
        min_score = detector.thresholds.score
        if not self._is_warm:  # Some backends take long over the first picture of each size.
            self._is_warm = True
            for limit in {limit for inputs in choices for limit in inputs}:
                detector.detect(picture, limit)
        inputs = choices[:budget][-1]
        needed = min_score * (_AT_TWO_SCALES if len(inputs) > 1 else 1)
        hints = replace(look(detector, picture, inputs, HINT * needed), frame=frame)
        self._looks.note_look()
        yield Look(picture.stamp_s, frame, hints, needed)
        yield from self._shown(picture, hints.where(hints.scores >= min_score))

    def _find_ways_to_look(self, camera: Camera | None, size: Size) -> tuple[Extent | None, list[tuple[Size, ...]]]:
        """The ground in view, and the inputs for one plain look's time, for two, and so on."""
        view, finest = (view_of(camera), finest_px(camera, _FINEST_M)) if camera else (None, math.inf)
        return view, [inputs_within(self._detector, size, cost, finest) for cost in range(1, _LONGEST_LOOK + 1)]

    def _placed(self, picture: Picture, frame: str) -> Camera | None:
        """None for want of a calibration or a mount, which the pick-up stage reports."""
        with suppress(InputError):
            return self._rig.camera_in(picture.size, frame, self._around.base_from)
        return None
