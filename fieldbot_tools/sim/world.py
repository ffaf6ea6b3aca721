"""The closed loop's other half: takes commands, gives sensor readings, and alone knows the truth."""

import csv
import math
from collections import deque
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from fieldbot_core.poses import Pose
from fieldbot_core.settings import Settings
from fieldbot_core.values import Drive, Picture, ToolCommand
from fieldbot_tools.recordings.events import Shot
from fieldbot_tools.sim import scenarios
from fieldbot_tools.sim.litter import Litter, scatter
from fieldbot_tools.sim.map_score import score_map
from fieldbot_tools.sim.pick_judge import PickJudge
from fieldbot_tools.sim.renderer import Renderer
from fieldbot_tools.sim.vehicle import Vehicle

STEP_S = 0.02
_START_S = 1000.0
_CLEAR_M = 4.0
"""No film lies this near the start or the end, so every scrap passes both camera and tool."""
_PATIENCE_S = 3.0
_ROAD = 2
"""The road to drive. Along road 0 the soil's tiles meet, and their seam would mark the line."""


class World:
    def __init__(self, settings: Settings) -> None:
        self._settings, sim = settings, settings.sim
        self._layout, look = scenarios.field_of(settings)
        materials, soil = scenarios.real_materials(settings)
        self.cameras = {
            name: scenarios.simulated_camera(name, getattr(settings, name)) for name in scenarios.camera_names(settings)
        }
        self._renderers = {
            name: Renderer(camera, self._layout, look, sim.seed, soil) for name, camera in self.cameras.items()
        }
        self._line_m = self._layout.spacing_m * (_ROAD + 0.5 * (settings.lane.follow == "row"))
        self._start = Pose(_START_S, 0, self._line_m + sim.start_offset_m, math.radians(sim.start_heading_deg))
        if not settings.steering.enabled:
            self._start = Pose(_START_S, 0, self._line_m)
        self._vehicle = Vehicle(self._start, sim.steering_lag_s)

        rng, per_m2 = np.random.default_rng([sim.seed, 3]), sim.film_per_m2 * ("down" in self.cameras)
        film, others = (
            scatter(rng, _CLEAR_M, sim.length_m - _CLEAR_M, per_m2) + np.array([0, self._line_m]) for _ in range(2)
        )
        self._litter = Litter(film, others, sim.seed, materials, next(iter(self._renderers.values())).tile)
        self._judge = PickJudge(film, settings)

        self.command = Drive(0)
        self._in_transit: deque[Shot] = deque()
        self._captures = 0
        self._moved_s = _START_S
        self._track: list[tuple[float, ...]] = []
        self._stops: list[dict[str, Any]] = []

    @property
    def now_s(self) -> float:
        return self._vehicle.pose.stamp_s

    @property
    def distance_m(self) -> float:
        return self._vehicle.pose.x_m

    @property
    def over(self) -> bool:
        """The distance is driven, or the machine stands still for good."""
        return self.distance_m >= self._settings.sim.length_m or self.now_s - self._moved_s > _PATIENCE_S

    def odometry(self) -> Pose:
        """`odom` begins where the machine does, and so tells nothing of the rows."""
        truth = self._vehicle.pose
        x_m, y_m = self._start.to_base(np.array([truth.x_m, truth.y_m])).tolist()
        return Pose(truth.stamp_s, x_m, y_m, truth.yaw_rad - self._start.yaw_rad, truth.speed_m_s, truth.yaw_rate_rad_s)

    def use_tool(self, command: ToolCommand) -> None:
        self._judge.command(command, self.now_s)

    def note_stop(self, reason: str) -> None:
        self._stops.append({"distance_m": round(self.distance_m, 2), "reason": reason})

    def step(self) -> list[Shot]:
        """Moves on by `STEP_S`, and returns the pictures that arrive now."""
        sim = self._settings.sim
        # Without steering, a person drives straight on.
        driver = Drive(0, self._settings.steering.speed_m_s * (self.now_s > _START_S + 1))
        self._vehicle.step(self.command if self._settings.steering.enabled else driver, STEP_S)
        truth = self._vehicle.pose
        self._judge.step(truth)
        self._litter.present[: len(self._judge.picked)] = ~self._judge.picked
        if truth.speed_m_s > 0:
            self._moved_s = truth.stamp_s
            implement = truth.to_odom(
                np.array([self._settings.steering.implement_x_m, self._settings.steering.implement_y_m])
            )
            error_m = implement[1] - self._layout.centre_y(implement[0]) - self._line_m
            self._track.append((truth.stamp_s, truth.x_m, float(error_m), truth.speed_m_s))
        if truth.stamp_s + 1e-6 >= _START_S + self._captures / sim.camera_hz:
            self._captures += 1
            for name, renderer in self._renderers.items():
                pixels = renderer.render(truth, partial(self._litter.draw, camera=self.cameras[name], pose=truth))
                self._in_transit.append(Shot(name, Picture(truth.stamp_s, pixels)))
        arrived = []
        while self._in_transit and self._in_transit[0].picture.stamp_s + sim.camera_delay_s <= truth.stamp_s + 1e-6:
            arrived.append(self._in_transit.popleft())
        return arrived

    def score(self, folder: Path, map_file: Path | None) -> dict[str, Any]:
        """Writes `track.csv` and returns the figures for the summary."""
        track = np.array(self._track).reshape(-1, 4)
        with (folder / "track.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(
                [("stamp_s", "distance_m", "cross_track_m", "speed_m_s"), *track.round(4).tolist()]
            )
        settled = np.abs(track[(track[:, 1] >= self._settings.sim.settle_m) & self._settings.steering.enabled, 2])
        figures = {
            "distance_m": round(self.distance_m, 2),
            "cross_track_p95_m": round(float(np.percentile(settled, 95)), 4) if len(settled) else None,
            "cross_track_max_m": round(float(settled.max()), 4) if len(settled) else None,
            "stops": self._stops,
        }
        if map_file is None:
            return figures
        film = self._litter.film
        passed = film[film[:, 0] < self.distance_m + self.cameras["down"].position[0]]
        return figures | {"picks": self._judge.figures(), "true_film": score_map(map_file, self._start.to_base(passed))}

    def describe(self) -> tuple[str, list[str]]:
        """The run's name and notes."""
        sim = self._settings.sim
        real = " on real soil photos" * bool(sim.soil_photos) + " with real film cut-outs" * bool(sim.film_photos)
        return f"simulated {sim.scenario}, seed {sim.seed}", [f"All figures come from simulated pictures{real}."]
