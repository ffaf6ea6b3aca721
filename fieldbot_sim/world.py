"""The closed loop's other half: takes commands, gives sensor readings, and alone knows the truth."""

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fieldbot_core.causes import Cause, Reason
from fieldbot_core.jobs import cameras_of
from fieldbot_core.poses import Pose
from fieldbot_core.position import Tilt
from fieldbot_core.progress import Progress
from fieldbot_core.settings import Settings
from fieldbot_core.values import Drive, Fix, Frame, Lane, Picture, Pixels, ToolCommand
from fieldbot_sim import scenarios
from fieldbot_sim.bystander import Bystander
from fieldbot_sim.computed_masks import ComputedMasks
from fieldbot_sim.field_score import FieldScore
from fieldbot_sim.film_truth import FilmTruth
from fieldbot_sim.gnss import Gnss, write_boundary
from fieldbot_sim.sensor import Sensor
from fieldbot_sim.track_score import TrackScore
from fieldbot_sim.vehicle import Vehicle

STEP_S = 0.02
_START_S = 1000.0
_PATIENCE_S, _GNSS_PATIENCE_S = 3.0, 30.0
_KEPT_CAPTURES = 100
_FOR_A_DRIVER = {Cause.ROAD_UNSURE, Cause.NO_TURN, Cause.OFF_THE_PATH}
"""The simulator has nobody to drive the machine to its pass, so these end the run."""
_TURN_M = 36.0
_WARRANTED_M = 12.0
"""A stop for the row's end, or for the bystander, is needed within this distance of it."""


class Exposure(NamedTuple):
    """A picture on its way to the computer."""

    arrives_s: float
    """The time of the step that returns it."""
    camera: str
    stamp_s: float
    read: Callable[[], Picture]


class World:
    def __init__(self, settings: Settings, real_film: Sequence[Pixels] = (), draws: bool = True) -> None:
        """`real_film` are cut-outs to lay out in place of generated film.

        Unless it `draws`, its only frames are the front camera's, and hold a computed road mask in place of a picture.
        """
        self._settings, sim = settings, settings.sim
        layout, look = scenarios.field_of(settings)
        soil = scenarios.soil_mosaic(sim)
        jobs = scenarios.simulated_jobs(settings)
        self.cameras = {name: scenarios.simulated_camera(name, settings.camera(name)) for name in cameras_of(jobs)}
        self._sensors = {
            name: Sensor(name, camera, settings, layout, look, soil) for name, camera in self.cameras.items() if draws
        }
        self._masks = None if draws else ComputedMasks(self.cameras["front"], layout, sim)
        self._gnss, self._plot = Gnss(sim.gnss, settings.gnss, sim.seed, layout.slope_rad), layout.plot
        line_m = scenarios.first_line_m(settings)
        start = Pose(_START_S, 0, line_m + sim.start_offset_m, math.radians(sim.start_heading_deg))
        self._vehicle = Vehicle(
            start if settings.steering.enabled else Pose(_START_S, 0, line_m), settings, layout.slope_rad
        )
        self._bystander = Bystander(settings, line_m) if sim.scenario == "person" else None

        tile = next(iter(self._sensors.values())).renderer.tile if draws else np.empty(0)
        last_line_m = layout.plot.lines_m[-1] if layout.plot else None
        self._film = FilmTruth(settings, self.cameras, line_m, tile, real_film, last_line_m)
        self._track = TrackScore(settings, layout, look, line_m)
        self._field = FieldScore(settings, layout, layout.plot) if layout.plot else None

        self.command = Drive(0)
        self.placings: list[Fix | Tilt] = []
        """What GNSS and the IMU gave in the last step."""
        self.taken: list[Exposure] = []
        """In the last step."""
        self._captured: deque[tuple[float, Pose]] = deque(maxlen=_KEPT_CAPTURES)
        """The stamp of each of the front camera's pictures, and the truth as it was taken."""
        self._in_transit: deque[Exposure] = deque()
        self._captures = 0
        self._moved_s = _START_S
        self.has_arrived = False
        """It has stopped for what the scenario put in its way."""

    @property
    def now_s(self) -> float:
        return self._vehicle.pose.stamp_s

    @property
    def distance_m(self) -> float:
        return self._vehicle.driven_m if self._plot else self._vehicle.pose.x_m

    @property
    def length_m(self) -> float:
        """Of the whole drive; for a whole field, roughly."""
        passes = len(self._plot.lines_m) if self._plot else 1
        return passes * self._settings.sim.length_m + (passes - 1) * _TURN_M

    @property
    def truth(self) -> Pose:
        return self._vehicle.pose

    @property
    def odometry(self) -> Pose:
        return self._vehicle.odometry

    @property
    def over(self) -> bool:
        """The distance is driven, or the machine stands still for good."""
        patience_s = _PATIENCE_S if self._settings.sim.gnss.kind == "none" else _GNSS_PATIENCE_S
        is_driven = self.distance_m >= (3 if self._plot else 1) * self.length_m
        return is_driven or self.now_s - self._moved_s > (0.1 if self.has_arrived else patience_s)

    @property
    def has_boundary(self) -> bool:
        return self._plot is not None and self._settings.sim.gnss.kind != "none"

    def write_boundary(self, path: Path) -> None:
        assert self._plot
        write_boundary(self._plot.boundary(), path)

    def add_lane(self, stamp_s: float, lane: Lane | None) -> None:
        """What the machine made of the picture with that stamp."""
        if lane and (
            truth := next((pose for own_s, pose in reversed(self._captured) if abs(own_s - stamp_s) < 1e-4), None)
        ):
            self._track.add_lane(lane, truth)

    def add_progress(self, progress: Progress) -> None:
        if self._field:
            self._field.add_progress(progress)

    def wait(self) -> None:
        """The standstill so far does not end the run."""
        self._moved_s = self.now_s

    def use_tool(self, command: ToolCommand) -> None:
        self._film.judge.command(command, self.now_s)

    def judge_stop(self, reason: Reason) -> dict[str, Any]:
        """Where the machine was when the gate stopped it, and whether the scenario called for that."""
        sim = self._settings.sim
        due = {"row_end": Cause.ROW_END, "person": Cause.OBSTACLE}.get(sim.scenario) is reason.cause
        needed = due and sim.length_m - self.distance_m < _WARRANTED_M
        if self._field:
            self._field.add_stop(reason)
            needed |= reason.cause in (Cause.FIELD_DONE, Cause.ROW_END)
        self.has_arrived |= needed or reason.cause in _FOR_A_DRIVER
        return {"distance_m": round(self.distance_m, 2), "needed": needed}

    def step(self, thread: Executor | None = None) -> list[Frame]:
        """Moves on by `STEP_S`, and returns the pictures that arrive now. `thread` finishes those on their way."""
        sim = self._settings.sim
        self._vehicle.step(self.command if self._settings.steering.enabled else self._driver(), STEP_S)
        truth = self._vehicle.pose
        self.placings, self.taken = self._gnss.step(truth), []
        if truth.speed_m_s:
            self._moved_s = truth.stamp_s
            self._track.add(truth, self.distance_m)
            if self._field:
                self._field.add(truth)
        self._film.step(truth, self.odometry)
        if self._bystander:
            self._bystander.step(truth)
        if truth.stamp_s + 1e-6 >= _START_S + self._captures / sim.camera_hz:
            self._captures += 1
            for name, stamp_s, finish in self._capture(truth):
                if name == "front":
                    self._captured.append((stamp_s, truth))
                read = thread.submit(finish).result if thread else cache(finish)
                self.taken.append(Exposure(self._arrival_s(name), name, stamp_s, read))
                self._in_transit.append(self.taken[-1])
        arrived = []
        while self._in_transit and self._in_transit[0].arrives_s <= truth.stamp_s + 1e-6:
            exposure = self._in_transit.popleft()
            arrived.append(Frame(exposure.camera, exposure.read()))
        return arrived

    def score(self, folder: Path, map_file: Path | None) -> dict[str, Any]:
        """Writes its tables, and returns the figures for the summary."""
        figures = {"distance_m": round(self.distance_m, 2)} | self._track.figures(folder)
        figures |= self._field.figures(folder) if self._field else {}
        figures |= self._bystander.figures() if self._bystander else {}
        return figures | self._film.figures(map_file) if map_file else figures

    def describe(self) -> tuple[str, list[str]]:
        """The run's name and notes."""
        sim = self._settings.sim
        real = " on real soil photos" * bool(sim.soil_photos) + " with real cut-outs" * bool(
            sim.film_photos or sim.people_photos
        )
        return f"simulated {sim.scenario}, seed {sim.seed}", [f"All figures come from simulated pictures{real}."]

    def _capture(self, truth: Pose) -> Iterator[tuple[str, float, Callable[[], Picture]]]:
        if self._masks:
            mask = Picture(truth.stamp_s + self._settings.front.delay_s, self._masks.mask(truth))
            yield "front", mask.stamp_s, lambda: mask
        for name, sensor in self._sensors.items():
            yield name, *sensor.trigger(truth, self._film.litter, self._bystander)

    def _arrival_s(self, camera: str) -> float:
        """No picture overtakes another."""
        steps = math.ceil((self._settings.camera(camera).delay_s + self._settings.sim.camera_delay_s - 1e-6) / STEP_S)
        return max([self.now_s + max(steps, 0) * STEP_S, *(each.arrives_s for each in self._in_transit)])

    def _driver(self) -> Drive:
        """Without steering, a person drives straight on."""
        return Drive(0, self._settings.steering.speed_m_s * (self.now_s > _START_S + 1))
