"""Puts a camera together from whatever describes it: settings first, then `camera_info` and tf2."""

import numpy as np

from fieldbot_core.calibration import read_calibration
from fieldbot_core.camera import Camera, mount_matrix
from fieldbot_core.errors import InputError
from fieldbot_core.lens import Lens
from fieldbot_core.settings import CameraSettings
from fieldbot_core.values import Floats


class Rig:
    def __init__(self, name: str, settings: CameraSettings) -> None:
        self.name = name
        self._settings = settings
        self.file_lens = read_calibration(settings.calibration) if settings.calibration else None
        self._camera: Camera | None = None
        self.reported_lens: Lens | InputError | None = None
        """From `camera_info`, or what was wrong with it."""
        self.reported_mount: Floats | None = None
        """`base_from_optical`, from tf2."""

    @property
    def needs_transform(self) -> bool:
        return self._settings.mount is None

    def with_settings(self, settings: CameraSettings) -> "Rig":
        """The same camera with other settings."""
        rig = Rig(self.name, settings)
        rig.reported_lens, rig.reported_mount = self.reported_lens, self.reported_mount
        return rig

    def camera(self, size: tuple[int, int]) -> Camera:
        """The camera that took a picture of this size; the same object for as long as nothing changes."""
        lens, mount = self.lens(size), self.mount()
        known = self._camera
        if known is None or known.lens != lens or not np.allclose(known.base_from_optical, mount, atol=1e-6):
            known = self._camera = Camera(lens, mount)
        return known

    def lens(self, size: tuple[int, int]) -> Lens:
        name, settings = self.name, self._settings
        if settings.hfov_deg and not self.file_lens:
            return Lens.from_field_of_view(size, settings.hfov_deg)
        lens = self.file_lens or self.reported_lens
        if not isinstance(lens, Lens):
            raise InputError(
                f"the {name} camera has no calibration ({lens or 'no camera_info has come'}); "
                f"set {name}.calibration to a file, or {name}.hfov_deg for a rough one"
            )
        if lens.size != size:
            raise InputError(
                f"{settings.calibration or 'camera_info'} is for {lens.width}x{lens.height}, "
                f"but the {name} pictures are {size[0]}x{size[1]}; calibrate at that size"
            )
        return lens

    def mount(self) -> Floats:
        if self._settings.mount:
            return mount_matrix(self._settings.mount)
        if self.reported_mount is None:
            raise InputError(
                f"the {self.name} camera's mount is unknown; set {self.name}.mount.height_m and "
                f"{self.name}.mount.pitch_deg, or provide the transform from the base frame to the picture's frame"
            )
        return self.reported_mount
