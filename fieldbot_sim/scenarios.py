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
from fieldbot_nav.field.passes import pass_width_m
from fieldbot_sim.field import Layout
from fieldbot_sim.looks import COTTON, Look, random_look
from fieldbot_sim.plot import Plot

_MOUNTS = {"front": Mount(x_m=1.8, height_m=1.7, pitch_deg=24), "down": Mount(x_m=0.9, height_m=1.0, pitch_deg=90)}
_LENSES = {
    "front": replace(Lens.from_field_of_view((448, 336), 70), distortion=(-0.12, 0.03, 0, 0, 0)),
    "down": replace(Lens.from_field_of_view((480, 360), 68), distortion=(-0.08, 0.02, 0, 0, 0)),
}
_CROPS = {"curve": "seedlings", "row_end": "seedlings", "film": "stubble"} | {crop: crop for crop in COTTON}
_CROPS |= {"pairs": "seedlings", "beds": "seedlings", "shredded": "stubble"}
"""The others take all three in turn, by the seed."""
_HARDER: dict[str, dict[str, Any]] = {
    "gaps": {"missing": 0.4},
    "weeds": {"weeds_per_m2": 12.0},
    "shadows": {"shadow": 0.7, "sun_slant": np.array([-0.7, 1.3]), "cast_shadow": 0.55},
}
"""Each beyond what the road models' training pictures have."""
_PAIR_M = 0.10
_XINJIANG: dict[str, dict[str, Any]] = {
    "pairs": {},
    "beds": {"film_bgr": np.array([222.0, 214, 205]), "strip_gain": 1.0, "straw": 0},
    "shredded": {"height_m": 0.08, "radius_m": 0.03, "leaves": 2, "straw": 6000},
}
"""Each is sown in pairs of rows, 66 + 10 cm apart."""
_ROAD = 2
"""The road to drive first. Along road 0 the soil's tiles meet, and their seam would mark the line."""
_PASSES, _ROADS_A_PASS = 3, 4
_HEADLANDS_M, _SIDE_MARGIN_M = (21.0, 24.0), 5.5
"""Room for the sample machine to turn into the very next pass."""
PLAIN_GNSS_M = 7.0
"""What it needs besides, to keep within a boundary without RTK."""
_FIRST_ROWS_M, _ANTENNA_M = 0.5, 2.5


def simulated_profile(settings: Settings) -> str:
    return "film_recovery" if settings.sim.scenario == "film" else "tractor"


def simulated_jobs(settings: Settings) -> tuple[Job, ...]:
    return profile_jobs(simulated_profile(settings), settings)


def simulated_settings(settings: Settings) -> Settings:
    """The settings, with the sample machine's mounts and measurements where they have none."""
    for name, mount in _MOUNTS.items():
        settings = changed(settings, name, mount=settings.camera(name).mount or mount)
    if settings.sim.scenario == "field" or settings.field.turns != "stop":
        settings = _for_a_whole_field(settings)
    return changed(settings, "vehicle", **settings.vehicle.body._asdict())


def _for_a_whole_field(settings: Settings) -> Settings:
    field, spare_m = settings.field, PLAIN_GNSS_M * (settings.sim.gnss.kind == "plain")
    width_m = field.working_width_m or _ROADS_A_PASS * settings.lane.row_spacing_m
    depth_m = round(np.random.default_rng([settings.sim.seed, 9]).uniform(*_HEADLANDS_M), 1)
    settings = changed(
        settings,
        "field",
        turns="auto" if field.turns == "stop" else field.turns,
        working_width_m=width_m,
        passes=field.passes or _PASSES,
        headland_m=field.headland_m or depth_m + spare_m,
        side_margin_m=_SIDE_MARGIN_M + spare_m if field.side_margin_m is None else field.side_margin_m,
    )
    if settings.gnss.height_m is None:
        settings = changed(settings, "gnss", height_m=_ANTENNA_M)
    return changed(settings, "vehicle", width_m=settings.vehicle.width_m or width_m)


def first_line_m(settings: Settings) -> float:
    return settings.lane.row_spacing_m * (_ROAD + 0.5 * (settings.lane.follow == "row"))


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
    name, plot = sim.scenario, None if settings.field.turns == "stop" else _plot(settings)
    layout = Layout(
        spacing_m,
        end_m=sim.length_m if name == "row_end" else math.inf,
        sway_m=1.5 if name == "curve" else 0.0,
        slope_rad=math.radians(sim.slope_deg) if name == "slope" else 0.0,
        bare_m=1.2 if name == "gaps" else 0.0,
    )
    if plot:
        layout = replace(layout, plot=plot, roads=plot.roads(spacing_m))
    look = random_look(np.random.default_rng([sim.seed, 2]), _CROPS.get(name, COTTON[sim.seed % 3]), spacing_m)
    if name in _XINJIANG:
        look = replace(look, twin_m=_PAIR_M, **_XINJIANG[name])
    return layout, replace(look, **_HARDER.get(name, {}))


def _plot(settings: Settings) -> Plot:
    """Its ends slant no more than leaves the last pass three quarters of the first one's length."""
    sim, field, width_m = settings.sim, settings.field, pass_width_m(settings)
    rng, sign = np.random.default_rng([sim.seed, 10]), 1 if field.side == "left" else -1
    across_m = sign * width_m * np.arange(field.passes or _PASSES)
    near, far = np.tan(np.radians(rng.uniform(-sim.slant_deg, sim.slant_deg, 2))).tolist()
    most = sim.length_m / 4 / max(abs(across_m[-1]), 1)
    depths_m = [sim.headland_m or (field.headland_m or 0) + rng.uniform() for _ in range(2)]
    return Plot(
        tuple((first_line_m(settings) + across_m).tolist()),
        width_m,
        (_FIRST_ROWS_M, sim.length_m),
        (near, min(max(far, near - most), near + most)),
        (depths_m[0], depths_m[1]),
        field.side_margin_m or 0.0,
        sim.hole_m,
    )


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
