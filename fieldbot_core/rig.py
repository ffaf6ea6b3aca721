"""Puts a camera together from whatever describes it: settings first, then `camera_info` and tf2."""

from collections.abc import Callable

import numpy as np

from fieldbot_core.calibration import read_calibration
from fieldbot_core.camera import Camera, is_optical, mount_matrix
from fieldbot_core.errors import InputError, SetupError
from fieldbot_core.lens import Lens
from fieldbot_core.settings import CameraSettings
from fieldbot_core.values import Floats


class Rig:
    def __init__(self, name: str, settings: CameraSettings) -> None:
        self.name = name
        self._settings = settings
        self._key = name if name in ("front", "down") else f"cameras.{name}"
        self.file_lens = read_calibration(settings.calibration) if settings.calibration else None
        self._given_mount = mount_matrix(settings.mount) if settings.mount else None
        self._camera: Camera | None = None
        self.reported_lens: Lens | InputError | None = None
        """From `camera_info`, or what was wrong with it."""
        self.reported_mount: Floats | None = None
        """From tf2: the transform to the base from `reported_frame`, which is the pictures' frame."""
        self.reported_frame = ""

    @property
    def needs_transform(self) -> bool:
        return self._settings.mount is None

    def with_settings(self, settings: CameraSettings) -> "Rig":
        """The same camera with other settings."""
        rig = Rig(self.name, settings)
        rig.reported_lens, rig.reported_mount = self.reported_lens, self.reported_mount
        rig.reported_frame = self.reported_frame
        return rig

    def camera(self, size: tuple[int, int]) -> Camera:
        """The camera that took a picture of this size; the same object for as long as nothing changes."""
        lens, mount = self.lens(size), self.mount()
        known = self._camera
        if known is None or known.lens != lens or not np.abs(known.base_from_optical - mount).max() < 1e-6:
            known = self._camera = Camera(lens, mount)
        return known

    def camera_in(self, size: tuple[int, int], frame: str, base_from: Callable[[str], Floats | None]) -> Camera:
        """The same, with the mount looked up for the picture's frame unless the settings give it."""
        if self.needs_transform:
            self.reported_mount, self.reported_frame = base_from(frame), frame
        return self.camera(size)

    def lens(self, size: tuple[int, int]) -> Lens:
        name, settings = self.name, self._settings
        if settings.hfov_deg and not self.file_lens:
            return Lens.from_field_of_view(size, settings.hfov_deg)
        lens = self.file_lens or self.reported_lens
        if not isinstance(lens, Lens):
            raise SetupError(
                f"the {name} camera has no calibration ({lens or 'no camera_info has come'}); "
                f"set {self._key}.calibration to a file, or {self._key}.hfov_deg for a rough one"
            )
        if lens.size != size:
            raise SetupError(
                f"{settings.calibration or 'camera_info'} is for {lens.width}x{lens.height}, "
                f"but the {name} pictures are {size[0]}x{size[1]}; calibrate at that size"
            )
        return lens

    def mount(self) -> Floats:
        if self._given_mount is not None:
            return self._given_mount
        if self.reported_mount is None:
            raise SetupError(
                f"the {self.name} camera's mount is unknown; set {self._key}.mount.height_m and "
                f"{self._key}.mount.pitch_deg, or publish the transform from the base frame to the pictures' frame"
                + (f" {self.reported_frame!r}" if self.reported_frame else "")
            )
        if not is_optical(self.reported_mount, self.reported_frame):
            raise SetupError(
                f"the {self.name} pictures name the frame {self.reported_frame!r}, which is not optical (z forward, "
                f"x right, y down); give the driver the camera's optical frame, or set {self._key}.mount"
            )
        return self.reported_mount
