"""What the stages share that turn pixels into metres: each camera, as the view check has corrected it."""

from collections.abc import Sequence
from functools import lru_cache

from fieldbot_core.camera import Camera
from fieldbot_core.errors import InputError
from fieldbot_core.jobs import Job
from fieldbot_core.lens import Lens
from fieldbot_core.rig import Rig
from fieldbot_core.view import Correction, View
from fieldbot_machine.graph import Stage, Surroundings
from fieldbot_machine.values import PictureSize


class Sizes(dict[Job, tuple[int, int]]):
    def __missing__(self, job: Job) -> tuple[int, int]:
        raise InputError(f"no picture from the {job.camera} camera has come yet")


class PlacingStage(Stage):
    def __init__(self, jobs: Sequence[Job], around: Surroundings) -> None:
        self._around, self._sizes = around, Sizes()
        self._rigs = {job: Rig(job.camera, around.settings.camera(job.camera)) for job in jobs}
        self._views: dict[str, View] = {}
        self._corrected = lru_cache(maxsize=len(jobs))(Correction.applied_to)

    def add_view(self, view: View, now_s: float) -> None:
        self._views[view.camera] = view

    def add_size(self, job: Job, picture: PictureSize, now_s: float) -> None:
        self._sizes[job] = picture.size

    def add_lens(self, job: Job, lens: Lens | InputError, now_s: float) -> None:
        self._rigs[job].reported_lens = lens

    def _camera(self, job: Job, frame: str) -> Camera:
        """The camera of the job's newest picture, whose header names `frame`."""
        camera = self._rigs[job].camera_in(self._sizes[job], frame, self._around.base_from)
        return self._corrected(self._view(job.camera).correction, camera)

    def _captured_s(self, camera: str, stamp_s: float) -> float:
        return stamp_s - self._around.settings.camera(camera).delay_s - self._view(camera).correction.delay_s

    def _view(self, camera: str) -> View:
        return self._views.get(camera) or View(0.0, camera, clear=not self._around.settings.view.enabled)

    def _sees(self, camera: str) -> bool:
        return self._view(camera).clear
