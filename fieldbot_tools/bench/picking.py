"""How much each tool collects."""

import itertools
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from fieldbot_core.config import as_parameters, load_settings
from fieldbot_core.settings import Settings
from fieldbot_nav.pickup.planner import make_tool
from fieldbot_sim.litter import band_of, scatter
from fieldbot_tools.bench.exact_drive import ExactDrive

_SPEEDS_M_S, _DENSITIES_PER_M2 = (0.5, 1.0, 1.5, 2.0), (0.5, 1.0, 2.0, 4.0)
_SCRAPS = 150
_TOOLS = {
    "gantry": {"pickup.tool": "gantry", "gantry.order": "best"},
    "gantry, first come": {"pickup.tool": "gantry", "gantry.order": "arrival"},
    "suction": {"pickup.tool": "suction"},
}


def picking_curves(settings: Settings) -> Iterator[dict[str, Any]]:
    """Every tool meets the same scraps."""
    for speed_m_s, per_m2 in itertools.product(_SPEEDS_M_S, _DENSITIES_PER_M2):
        shares = {
            name: _picked_share(load_settings(None, as_parameters(settings) | choice), speed_m_s, per_m2)
            for name, choice in _TOOLS.items()
        }
        yield {"m/s": speed_m_s, "scraps/m²": per_m2} | shares


def _picked_share(settings: Settings, speed_m_s: float, per_m2: float) -> Any:
    band_m = band_of(make_tool(settings))
    end_m = 4 + _SCRAPS / per_m2 / (band_m[1] - band_m[0])
    film = scatter(np.random.default_rng(settings.sim.seed), 4, end_m, per_m2, band_m)
    with tempfile.TemporaryDirectory() as folder:
        drive = ExactDrive(settings, film, Path(folder) / "film.sqlite")
        while drive.vehicle.pose.x_m < end_m + 1 - drive.picker.planner.tool.rear_m:
            drive.step(speed_m_s)
        drive.picker.close()
    return drive.judge.figures()["picked_share"]
