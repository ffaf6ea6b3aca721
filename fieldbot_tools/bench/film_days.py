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
from fieldbot_core.values import Drive, Floats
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
from fieldbot_sim.pick_judge import crossing
from fieldbot_sim.sensor import Sensor
from fieldbot_sim.vehicle import Vehicle
from fieldbot_sim.world import STEP_S
from fieldbot_tools.simulation import film_photos

_DAY_S, _RUN_UP_M, _WITHIN_M = 86_400.0, 5.0, 0.05
_VISITS = "SELECT shift, coalesce(scrap, id), x_m, y_m, longitude_deg, latitude_deg FROM visits"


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
        starts = Pose(_DAY_S), Pose(2 * _DAY_S, sim.length_m, 0.03, math.pi)
        passings = [
            _drive(changed(settings, "sim", seed=sim.seed + 1000 * day), start, down, litter)
            for day, start in enumerate(starts)
        ]
        rows = query(Path(folder) / "field-bench.sqlite", _VISITS)
        visits = np.array([tuple(row) for row in rows], float).reshape(-1, 6)
    days = [(own[:, 1], own[:, 2:4], own[:, 4:]) for own in (visits[visits[:, 0] == shift] for shift in (1, 2))]
    first, second = (_true_entries(*day, passed) for day, passed in zip(days, passings, strict=True))
    both = [(first[index], second[index]) for index in first if index in second]
    gaps_m = [math.dist(one[1], other[1]) for one, other in both if one[0] == other[0]]
    return {
        "scraps": len(film),
        "left on the map": len(first),
        "detected again": len(both),
        "matched": len(gaps_m),
        "matched within 5 cm": sum(gap_m <= _WITHIN_M for gap_m in gaps_m),
        "median gap m": round(float(np.median(gaps_m)), 3) if gaps_m else None,
    }


def _drive(settings: Settings, start: Pose, down: Sensor, litter: Litter) -> Floats:
    """Returns where odometry had each scrap as the camera passed it."""
    sim, vehicle = settings.sim, Vehicle(start, settings)
    own = sim.gnss.model_copy(update={"kind": "rtk"}) if sim.gnss.kind == "none" else sim.gnss
    receiver = gnss.Gnss(own, settings.gnss, sim.seed)
    runner = LocalRunner(profile_graph("film_recovery", settings), Surroundings(settings))
    camera, step, passed = scenarios.simulated_camera("down", settings.down), 0, np.full_like(litter.film, np.nan)
    while abs(vehicle.pose.x_m - start.x_m) < sim.length_m:
        last = vehicle.pose
        vehicle.step(Drive(0, settings.steering.speed_m_s), STEP_S)
        under = crossing(litter.film, last, vehicle.pose, camera.position[0], (-math.inf, math.inf))
        passed[under] = vehicle.odometry.to_odom(vehicle.pose.to_base(litter.film[under]))
        runner.advance(vehicle.pose.stamp_s)
        runner.send(topics.ODOM, vehicle.odometry)
        for reading in receiver.step(vehicle.pose):
            runner.send(topics.IMU if isinstance(reading, Tilt) else topics.FIX, reading)
        if (step := step + 1) % max(round(1 / sim.camera_hz / STEP_S), 1) == 0:
            picture = down.capture(vehicle.pose, litter, None)
            runner.send(topics.camera_info("down"), camera.lens)
            runner.send(topics.pictures("down"), Capture(picture.stamp_s, "", partial(replace, picture)))
        runner.settle()
    runner.close()
    return passed


def _true_entries(ids: Floats, in_odom: Floats, degrees: Floats, passed: Floats) -> dict[int, tuple[float, Floats]]:
    """By true scrap: its entry's id, and where that lies on the globe, in metres."""
    gaps_m = np.nan_to_num(np.linalg.norm(passed[:, None] - in_odom, axis=-1), nan=np.inf)
    places = gnss.from_globe(degrees)
    return {
        index: (ids[own.argmin()], places[own.argmin()])
        for index, own in enumerate(gaps_m)
        if own.min(initial=np.inf) <= MATCH_M
    }
