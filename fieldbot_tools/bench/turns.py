"""Whole simulated fields: many turns of every kind, and the coverage of a field with a hole."""

import tempfile
from collections.abc import Iterator, Sequence
from itertools import count, cycle
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from fieldbot_core.schema import Tree
from fieldbot_core.settings import Settings
from fieldbot_sim.scenarios import PLAIN_GNSS_M
from fieldbot_tools.bench.computed_drive import ComputedDrive
from fieldbot_tools.tuning import drive

WHOLE_FIELD = {"sim.scenario": "field", "sim.seed": 1, "steering.speed_m_s": 2, "steering.implement_x_m": -1.8}
WITH_A_HOLE = {"sim.gnss.kind": "rtk", "sim.length_m": 70, "sim.hole_m": 3, "field.passes": 12, "field.headland_m": 16}
REAR_CAMERA = {
    "cameras.rear.job": "people",
    "cameras.rear.mount.height_m": 2.2,
    "cameras.rear.mount.pitch_deg": 28,
    "cameras.rear.mount.yaw_deg": 180,
}
KINDS: dict[str, tuple[Tree, tuple[float, float]]] = {
    "next pass": ({"field.passes": 5}, (20, 22)),
    "skipping": ({"field.passes": 7}, (17, 18)),
    "reversing": ({"field.passes": 6} | REAR_CAMERA, (15, 16.5)),
    "differential": ({"field.passes": 6, "vehicle.kind": "differential"}, (13, 15)),
}
"""What makes the machine turn so, and the range of its headland."""
_SPARE_M = {"rtk": -1.0, "none": 1.5, "plain": PLAIN_GNSS_M + 1}
"""The less it knows of where the headland ends, the more of it the machine needs."""
_SLOPING_SHARE = 0.2
_SUMS = ("turns", "turns_failed", "wrong_roads", "plants_run_over")


def turning_fields(first_seed: int, gnss: str) -> Iterator[tuple[str, Tree]]:
    """Each kind in turn, without end. The side, the slope and odometry's errors vary too."""
    for seed, (kind, (changes, headlands_m)) in zip(count(first_seed), cycle(KINDS.items())):
        rng = np.random.default_rng([seed, 12])
        yield (
            kind,
            changes
            | {
                "sim.seed": seed,
                "sim.gnss.kind": gnss,
                "field.headland_m": round(rng.uniform(*headlands_m) + _SPARE_M[gnss], 1),
                "field.side": str(rng.choice(["left", "right"])),
                "sim.slip": round(rng.uniform(0.005, 0.015), 4),
                "sim.drift_deg_m": round(rng.uniform(-0.08, 0.08), 3),
            }
            | (
                {"sim.scenario": "slope", "field.turns": "auto", "sim.length_m": 16}
                if rng.uniform() < _SLOPING_SHARE
                else {}
            ),
        )


def work_field(settings: Settings, drawn: bool) -> Tree:
    if drawn:
        return drive(settings)
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as folder:
        return ComputedDrive(settings, Path(folder)).finish()


def field_scores(runs: Sequence[Tree]) -> dict[str, Any]:
    causes = [stop["cause"] for run in runs for stop in run["stops"] if not stop["needed"]]
    return {
        "fields": len(runs),
        "finished": sum(any(stop["needed"] for stop in run["stops"]) for run in runs),
        **{key: sum(run[key] for run in runs) for key in _SUMS},
        "outside m": max(run["outside_boundary_m"] for run in runs),
        "least covered": min(run["covered_share"] for run in runs),
        "most overlap": max(run["overlap_share"] for run in runs),
        "other stops": ", ".join(f"{causes.count(cause)} {cause}" for cause in dict.fromkeys(causes)),
    }
