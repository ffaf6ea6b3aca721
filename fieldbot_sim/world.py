"""The closed loop's other half: takes commands, gives sensor readings, and alone knows the truth."""

import math
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fieldbot_core.causes import Cause, Reason
from fieldbot_core.jobs import cameras_of
from fieldbot_core.poses import Pose
from fieldbot_core.settings import Settings
from fieldbot_core.values import Drive, Frame, Pixels, ToolCommand
from fieldbot_sim import scenarios
from fieldbot_sim.bystander import Bystander
from fieldbot_sim.film_truth import FilmTruth
from fieldbot_sim.sensor import Sensor
from fieldbot_sim.track_score import TrackScore
from fieldbot_sim.vehicle import Vehicle

STEP_S = 0.02
_START_S = 1000.0
_PATIENCE_S = 3.0
_ROAD = 2
"""The road to drive. Along road 0 the soil's tiles meet, and their seam would mark the line."""
_WARRANTED_M = 12.0
"""A stop for the row's end, or for the bystander, is needed within this distance of it."""


class World:
    def __init__(self, settings: Settings, real_film: Sequence[Pixels] = ()) -> None:
        """`real_film` are cut-outs to lay out in place of generated film."""
        self._settings, sim = settings, settings.sim
        layout, look = scenarios.field_of(settings)
        soil = scenarios.soil_mosaic(sim)
        jobs = scenarios.simulated_jobs(settings)
        self.cameras = {name: scenarios.simulated_camera(name, settings.camera(name)) for name in cameras_of(jobs)}
        self._sensors = {
            name: Sensor(name, camera, settings, layout, look, soil) for name, camera in self.cameras.items()
        }
        line_m = layout.spacing_m * (_ROAD + 0.5 * (settings.lane.follow == "row"))
        start = Pose(_START_S, 0, line_m + sim.start_offset_m, math.radians(sim.start_heading_deg))
        self._vehicle = Vehicle(
            start if settings.steering.enabled else Pose(_START_S, 0, line_m), settings, layout.slope_rad
        )
        self._bystander = Bystander(settings, line_m) if sim.scenario == "person" else None

        tile = next(iter(self._sensors.values())).renderer.tile
        self._film = FilmTruth(settings, self.cameras, line_m, tile, real_film)
        self._track = TrackScore(settings, layout, look, line_m)

        self.command = Drive(0)
        self._in_transit: deque[tuple[float, Frame]] = deque()
        """With the time at which each arrives."""
        self._captures = 0
        self._moved_s = _START_S
        self.has_arrived = False
        """It has stopped for what the scenario put in its way."""

    @property
    def now_s(self) -> float:
        return self._vehicle.pose.stamp_s

    @property
    def distance_m(self) -> float:
        return self._vehicle.pose.x_m

    @property
    def odometry(self) -> Pose:
        return self._vehicle.odometry

    @property
    def over(self) -> bool:
        """The distance is driven, or the machine stands still for good."""
        patience_s = 0.1 if self.has_arrived else _PATIENCE_S
        return self.distance_m >= self._settings.sim.length_m or self.now_s - self._moved_s > patience_s

    def use_tool(self, command: ToolCommand) -> None:
        self._film.judge.command(command, self.now_s)

    def judge_stop(self, reason: Reason) -> dict[str, Any]:
        """Where the machine was when the gate stopped it, and whether the scenario called for that."""
        sim = self._settings.sim
        due = {"row_end": Cause.ROW_END, "person": Cause.OBSTACLE}.get(sim.scenario) is reason.cause
        needed = due and sim.length_m - self.distance_m < _WARRANTED_M
        self.has_arrived |= needed
        return {"distance_m": round(self.distance_m, 2), "needed": needed}

    def step(self) -> list[Frame]:
        """Moves on by `STEP_S`, and returns the pictures that arrive now."""
        sim = self._settings.sim
        self._vehicle.step(self.command if self._settings.steering.enabled else self._driver(), STEP_S)
        truth = self._vehicle.pose
        if truth.speed_m_s > 0:
            self._moved_s = truth.stamp_s
            self._track.add(truth)
        self._film.step(truth, self.odometry)
        if self._bystander:
            self._bystander.step(truth)
        if truth.stamp_s + 1e-6 >= _START_S + self._captures / sim.camera_hz:
            self._captures += 1
            for name, sensor in self._sensors.items():
                picture = sensor.capture(truth, self._film.litter, self._bystander)
                arrives_s = truth.stamp_s + self._settings.camera(name).delay_s + sim.camera_delay_s
                self._in_transit.append((arrives_s, Frame(name, picture)))
        arrived = []
        while self._in_transit and self._in_transit[0][0] <= truth.stamp_s + 1e-6:
            arrived.append(self._in_transit.popleft()[1])
        return arrived

    def score(self, folder: Path, map_file: Path | None) -> dict[str, Any]:
        """Writes `track.csv` and returns the figures for the summary."""
        figures = {"distance_m": round(self.distance_m, 2)} | self._track.figures(folder)
        figures |= self._bystander.figures() if self._bystander else {}
        return figures | self._film.figures(map_file) if map_file else figures

    def describe(self) -> tuple[str, list[str]]:
        """The run's name and notes."""
        sim = self._settings.sim
        real = " on real soil photos" * bool(sim.soil_photos) + " with real cut-outs" * bool(
            sim.film_photos or sim.people_photos
        )
        return f"simulated {sim.scenario}, seed {sim.seed}", [f"All figures come from simulated pictures{real}."]

    def _driver(self) -> Drive:
        """Without steering, a person drives straight on."""
        return Drive(0, self._settings.steering.speed_m_s * (self.now_s > _START_S + 1))
