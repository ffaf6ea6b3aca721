"""What the stages share that turn pixels into metres: the pictures' size, the calibration and the mount."""

from collections.abc import Sequence

from fieldbot_core.camera import Camera
from fieldbot_core.errors import InputError
from fieldbot_core.jobs import Job
from fieldbot_core.lens import Lens
from fieldbot_core.rig import Rig
from fieldbot_machine.graph import Stage, Surroundings
from fieldbot_machine.values import PictureSize


class Sizes(dict[Job, tuple[int, int]]):
    def __missing__(self, job: Job) -> tuple[int, int]:
        raise InputError(f"no picture from the {job.camera} camera has come yet")


class PlacingStage(Stage):
    def __init__(self, jobs: Sequence[Job], around: Surroundings) -> None:
        self._around, self._sizes = around, Sizes()
        self._rigs = {job: Rig(job.camera, around.settings.camera(job.camera)) for job in jobs}

    def add_size(self, job: Job, picture: PictureSize, now_s: float) -> None:
        self._sizes[job] = picture.size

    def add_lens(self, job: Job, lens: Lens | InputError, now_s: float) -> None:
        self._rigs[job].reported_lens = lens

    def _camera(self, job: Job, frame: str) -> Camera:
        """The camera of the job's newest picture, whose header names `frame`."""
        rig, size = self._rigs[job], self._sizes[job]
        if rig.needs_transform:
            rig.reported_mount, rig.reported_frame = self._around.base_from(frame), frame
        return rig.camera(size)
