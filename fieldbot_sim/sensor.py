"""One camera as it truly is."""

from collections.abc import Callable
from copy import copy
from functools import partial

import numpy as np

from fieldbot_core.camera import Camera, mount_from_matrix, mount_matrix
from fieldbot_core.flaw_settings import FlawSettings
from fieldbot_core.poses import Pose
from fieldbot_core.settings import Settings
from fieldbot_core.values import Picture, Pixels
from fieldbot_sim.bystander import Bystander
from fieldbot_sim.field import Layout
from fieldbot_sim.flaws import Flaws
from fieldbot_sim.litter import Litter
from fieldbot_sim.looks import Look
from fieldbot_sim.renderer import Renderer
from fieldbot_sim.veils import Veils


class Sensor:
    def __init__(
        self, name: str, camera: Camera, settings: Settings, layout: Layout, look: Look, soil: Pixels | None
    ) -> None:
        """`camera` is the one that the settings describe."""
        sim = settings.sim
        settings.camera(sim.flaw.camera)
        self._flaw = flaw = sim.flaw if sim.flaw.camera == name else FlawSettings()
        self._camera, self._late_s = _true_camera(camera, flaw), settings.camera(name).delay_s - flaw.early_s
        self.renderer = Renderer(self._camera, layout, look, sim.seed, soil)
        is_veiled = flaw.mud_share or flaw.glare_share or flaw.shadow_share or flaw.dust
        self._veils = Veils(flaw, camera.lens.size, sim.seed) if is_veiled else None
        self._flaws = Flaws(self._camera, sim)

    def capture(self, truth: Pose, litter: Litter, bystander: Bystander | None) -> Picture:
        return self.trigger(truth, litter, bystander)[1]()

    def trigger(self, truth: Pose, litter: Litter, bystander: Bystander | None) -> tuple[float, Callable[[], Picture]]:
        """Returns the stamp, and what finishes the picture with the world as it is now. Finish each once, in order."""
        on_soil, upright = partial(litter.as_it_lies().draw, camera=self._camera, pose=truth), None
        if bystander:
            upright = bystander.position[0], partial(copy(bystander).draw, camera=self._camera, pose=truth)
        stamp_s, paint = truth.stamp_s + self._late_s, self.renderer.sketch(truth, on_soil, upright)
        return stamp_s, lambda: Picture(stamp_s, self._flawed(paint(), truth))

    def _flawed(self, pixels: Pixels, truth: Pose) -> Pixels:
        flaw = self._flaw
        veils = self._veils if truth.x_m >= flaw.from_m else None
        pixels = self._flaws(pixels, truth, veils)
        pixels = pixels[::-1, ::-1] if flaw.upside_down else pixels
        pixels = pixels[:, ::-1] if flaw.mirrored else pixels
        return np.ascontiguousarray(pixels)


def _true_camera(camera: Camera, flaw: FlawSettings) -> Camera:
    errors = flaw.model_dump(include={"roll_deg", "pitch_deg", "yaw_deg", "height_m"})
    if not any(errors.values()):
        return camera
    mount = mount_from_matrix(camera.base_from_optical)
    return Camera(
        camera.lens, mount_matrix(mount.model_copy(update={key: getattr(mount, key) + errors[key] for key in errors}))
    )
