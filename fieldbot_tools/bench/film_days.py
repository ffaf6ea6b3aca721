"""Whether a second day's pass finds the first day's scraps again, through all stages and the field's file."""

import math
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from fieldbot_core.config import changed
from fieldbot_core.poses import Pose
from fieldbot_core.position import Tilt
from fieldbot_core.settings import Settings
from fieldbot_core.sim_gnss_settings import SimGnssSettings
from fieldbot_core.values import Drive
from fieldbot_machine import topics
from fieldbot_machine.graph import Surroundings
from fieldbot_machine.profiles import profile_graph
from fieldbot_machine.runner import LocalRunner
from fieldbot_machine.values import Capture
from fieldbot_nav.pickup.planner import make_tool
from fieldbot_nav.pickup.store import query
from fieldbot_sim import gnss, scenarios
from fieldbot_sim.litter import Litter, band_of, scatter
from fieldbot_sim.map_score import MATCH_M
from fieldbot_sim.materials import Materials
from fieldbot_sim.sensor import Sensor
from fieldbot_sim.vehicle import Vehicle
from fieldbot_sim.world import STEP_S
from fieldbot_tools.simulation import film_photos

_DAY_S, _RUN_UP_M, _WITHIN_M = 86_400.0, 5.0, 0.05


def second_day(settings: Settings) -> dict[str, Any]:
    """The gate is never engaged, so every scrap is left. The second pass goes the other way, with new noise."""
    settings = changed(
        changed(scenarios.simulated_settings(settings), "steering", enabled=False), "people", enabled=False
    )
    sim, rng = settings.sim, np.random.default_rng([settings.sim.seed, 3])
    band_m = band_of(make_tool(settings))
    film, others = (scatter(rng, _RUN_UP_M, sim.length_m - _RUN_UP_M, sim.film_per_m2, band_m) for _ in range(2))
    sensor = partial(
        Sensor, "down", scenarios.simulated_camera("down", settings.down), settings, *scenarios.field_of(settings)
    )
    down = sensor(scenarios.soil_mosaic(sim))
    litter = Litter(film, others, sim, Materials(film=film_photos(settings)), down.renderer.tile)
    with tempfile.TemporaryDirectory() as folder:
        settings = changed(changed(settings, "pickup", map_folder=folder), "field", name="bench")
        for day, start in enumerate((Pose(_DAY_S), Pose(2 * _DAY_S, sim.length_m, 0.03, math.pi))):
            _drive(changed(settings, "sim", seed=sim.seed + 1000 * day), start, down, litter)
        statement = "SELECT shift, coalesce(scrap, id), longitude_deg, latitude_deg FROM visits WHERE latitude_deg"
        visits = np.array([tuple(row) for row in query(Path(folder) / "field-bench.sqlite", statement)]).reshape(-1, 4)
    first, second = (
        dict(zip(own[:, 1].tolist(), gnss.from_globe(own[:, 2:]), strict=True))
        for own in (visits[visits[:, 0] == shift] for shift in (1, 2))
    )
    return _figures(first, second, film)


def _drive(settings: Settings, start: Pose, down: Sensor, litter: Litter) -> None:
    sim, vehicle = settings.sim, Vehicle(start, settings)
    receiver = gnss.Gnss(SimGnssSettings(kind="rtk"), settings.gnss, sim.seed)
    runner = LocalRunner(profile_graph("film_recovery", settings), Surroundings(settings))
    lens, step = scenarios.simulated_camera("down", settings.down).lens, 0
    while abs(vehicle.pose.x_m - start.x_m) < sim.length_m:
        vehicle.step(Drive(0, settings.steering.speed_m_s), STEP_S)
        runner.advance(vehicle.pose.stamp_s)
        runner.send(topics.ODOM, vehicle.odometry)
        for reading in receiver.step(vehicle.pose):
            runner.send(topics.IMU if isinstance(reading, Tilt) else topics.FIX, reading)
        if (step := step + 1) % max(round(1 / sim.camera_hz / STEP_S), 1) == 0:
            picture = down.capture(vehicle.pose, litter, None)
            runner.send(topics.camera_info("down"), lens)
            runner.send(topics.pictures("down"), Capture(picture.stamp_s, "", partial(replace, picture)))
        runner.settle()
    runner.close()


def _figures(first: dict[int, Any], second: dict[int, Any], film: Any) -> dict[str, Any]:
    """Of the true scraps that the first day left on the map."""

    def nearest(place: Any) -> int | None:
        gaps = np.linalg.norm(film - place, axis=1)
        return int(gaps.argmin()) if gaps.min(initial=np.inf) <= MATCH_M else None

    left = {scrap: truth for scrap, place in first.items() if (truth := nearest(place)) is not None}
    gaps_m = [math.dist(first[scrap], second[scrap]) for scrap in left if scrap in second]
    anew = {nearest(place) for scrap, place in second.items() if scrap not in first}
    return {
        "scraps": len(film),
        "left on the map": len(left),
        "matched": len(gaps_m),
        "matched within 5 cm": sum(gap_m <= _WITHIN_M for gap_m in gaps_m),
        "entered twice": len(anew & set(left.values())),
        "median gap m": round(float(np.median(gaps_m)), 3) if gaps_m else None,
    }
