"""A field as the simulator's two cameras see it, for runs of the real nodes."""

from dataclasses import replace

import cv2
import numpy as np

from fieldbot_core.config import changed
from fieldbot_core.lens import Lens
from fieldbot_core.poses import Pose
from fieldbot_core.settings import Settings
from fieldbot_core.values import Pixels
from fieldbot_sim.bystander import Bystander
from fieldbot_sim.renderer import Renderer
from fieldbot_sim.scenarios import field_of, simulated_camera


def view(
    name: str, settings: Settings, size: tuple[int, int] | None = None, person_m: float | None = None, x_m: float = 0.0
) -> tuple[Pixels, Lens]:
    """`settings` come from `simulated_settings`. With a `size`, the picture is scaled to it."""
    settings = changed(settings, "sim", scenario="seedlings", length_m=person_m or 1)
    camera, (layout, look) = simulated_camera(name, settings.camera(name)), field_of(settings)
    pose, upright = Pose(0, x_m, 2 * layout.spacing_m), None
    if person_m:
        person = Bystander(settings, pose.y_m)
        upright = person_m, lambda picture: person.draw(picture, camera, pose)
    pixels, lens = Renderer(camera, layout, look, settings.sim.seed).render(pose, upright=upright), camera.lens
    if size is None:
        return pixels, lens
    across, down = np.divide(size, lens.size).tolist()
    centre = {"cx": (lens.cx + 0.5) * across - 0.5, "cy": (lens.cy + 0.5) * down - 0.5}
    scaled = replace(lens, width=size[0], height=size[1], fx=lens.fx * across, fy=lens.fy * down, **centre)
    return cv2.resize(pixels, size), scaled
