"""The named fields, and the machine that drives them unless the settings describe another."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from fieldbot_core.camera import Camera, mount_matrix
from fieldbot_core.config import changed
from fieldbot_core.jobs import USUAL_CAMERA, Job, profile_jobs
from fieldbot_core.lens import Lens
from fieldbot_core.pictures import list_pictures, read_picture
from fieldbot_core.rig import Rig
from fieldbot_core.settings import CameraSettings, FurtherCameraSettings, Mount, Settings
from fieldbot_core.sim_settings import SimSettings
from fieldbot_core.values import Pixels
from fieldbot_sim.field import Layout
from fieldbot_sim.looks import COTTON, Look, random_look

_MOUNTS = {"front": Mount(x_m=1.8, height_m=1.7, pitch_deg=24), "down": Mount(x_m=0.9, height_m=1.0, pitch_deg=90)}
_LENSES = {
    "front": replace(Lens.from_field_of_view((448, 336), 70), distortion=(-0.12, 0.03, 0, 0, 0)),
    "down": replace(Lens.from_field_of_view((480, 360), 68), distortion=(-0.08, 0.02, 0, 0, 0)),
}
_CROPS = {"curve": "seedlings", "row_end": "seedlings", "film": "stubble"} | {crop: crop for crop in COTTON}
"""The others take all three in turn, by the seed."""
_HARDER: dict[str, dict[str, Any]] = {
    "gaps": {"missing": 0.4},
    "weeds": {"weeds_per_m2": 12.0},
    "shadows": {"shadow": 0.7, "sun_slant": np.array([-0.7, 1.3]), "cast_shadow": 0.55},
}
"""Each beyond what the road models' training pictures have."""


def simulated_profile(settings: Settings) -> str:
    return "film_recovery" if settings.sim.scenario == "film" else "tractor"


def simulated_jobs(settings: Settings) -> tuple[Job, ...]:
    return profile_jobs(simulated_profile(settings), settings)


def simulated_settings(settings: Settings) -> Settings:
    """The settings, with the sample machine's mounts and measurements where they have none."""
    for name, mount in _MOUNTS.items():
        settings = changed(settings, name, mount=settings.camera(name).mount or mount)
    return changed(settings, "vehicle", **settings.vehicle.body._asdict())


def simulated_camera(name: str, settings: CameraSettings) -> Camera:
    """A further camera has the lens of the usual one for its job, and needs a mount of its own."""
    rig = Rig(name, settings)
    rig.reported_lens = lens = _LENSES[
        USUAL_CAMERA[settings.job] if isinstance(settings, FurtherCameraSettings) else name
    ]
    if name in _MOUNTS:
        rig.reported_mount = mount_matrix(_MOUNTS[name])
    return rig.camera((rig.file_lens or lens).size)


def field_of(settings: Settings) -> tuple[Layout, Look]:
    """Training pictures draw their looks from other seeds."""
    sim, spacing_m = settings.sim, settings.lane.row_spacing_m
    name = sim.scenario
    layout = Layout(
        spacing_m,
        end_m=sim.length_m if name == "row_end" else math.inf,
        sway_m=1.5 if name == "curve" else 0.0,
        slope_rad=math.radians(sim.slope_deg) if name == "slope" else 0.0,
        bare_m=1.2 if name == "gaps" else 0.0,
    )
    look = random_look(np.random.default_rng([sim.seed, 2]), _CROPS.get(name, COTTON[sim.seed % 3]), spacing_m)
    return layout, replace(look, **_HARDER.get(name, {}))


def soil_mosaic(sim: SimSettings) -> Pixels | None:
    """Real soil photos, a metre each, if the settings name them."""
    if not sim.soil_photos:
        return None
    pattern = Path(sim.soil_photos)
    files = (
        list_pictures(pattern)
        if pattern.exists()
        else sorted(pattern.parent.glob(pattern.name)) or list_pictures(pattern)
    )
    photos = [
        cv2.resize(read_picture(files[index % len(files)]), (720, 720), interpolation=cv2.INTER_AREA)
        for index in range(9)
    ]
    return np.vstack([np.hstack(photos[start : start + 3]) for start in (0, 3, 6)])
