"""A simulated drive on computed masks: the real navigation, position and gate, but no picture, model or view check."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from fieldbot_core.config import changed
from fieldbot_core.jobs import of_kind
from fieldbot_core.position import Tilt
from fieldbot_core.settings import Settings
from fieldbot_core.values import Boxes, Mask
from fieldbot_machine import topics
from fieldbot_machine.graph import Surroundings
from fieldbot_machine.profiles import profile_graph
from fieldbot_machine.runner import LocalRunner
from fieldbot_machine.values import PictureSize
from fieldbot_sim.scenarios import simulated_jobs, simulated_settings
from fieldbot_sim.world import World
from fieldbot_tools.reports.gate_log import GateLog
from fieldbot_tools.runs import desk_settings
from fieldbot_tools.simulation import connect, with_boundary, would_engage

_NOBODY = Boxes(0, np.empty((0, 4)), np.empty(0), np.empty(0, int))


class ComputedDrive:
    """The people cameras see nobody, but the gate still holds the machine to the ground that they cover."""

    def __init__(self, settings: Settings, folder: Path) -> None:
        settings = changed(desk_settings(simulated_settings(settings)), "view", enabled=False)
        self.world, self._folder = World(settings, draws=False), folder
        self.settings, self._jobs = with_boundary(settings, self.world, folder), simulated_jobs(settings)
        self.start()

    def start(self) -> None:
        """All stages anew, as after a night."""
        pictures = {topics.pictures(job.camera) for job in self._jobs}
        graph = profile_graph("tractor", self.settings, self._jobs)
        graph = [wiring for wiring in graph if not any(each.topic in pictures for each in wiring.inputs)]
        self.runner = LocalRunner(graph, Surroundings(self.settings))
        self.gate = GateLog(lambda: self.runner.now_s)
        self.runner.listen(topics.STATUS, self.gate.add)
        connect(self.world, self.runner, self.gate)
        self.runner.advance(self.world.now_s)
        for job in self._jobs:
            self.runner.send(topics.camera_info(job.camera), lens := self.world.cameras[job.camera].lens)
            self.runner.send(topics.picture_size(job), PictureSize(lens.size))

    def step(self, engages: bool = True, sees_rows: bool = True) -> None:
        world, runner = self.world, self.runner
        frames = world.step()
        runner.advance(world.now_s)
        runner.send(topics.ODOM, world.odometry)
        for each in world.placings:
            runner.send(topics.IMU if isinstance(each, Tilt) else topics.FIX, each)
        for picture in (frame.picture for frame in frames):
            for job in of_kind(self._jobs, "people"):
                runner.send(topics.boxes(job), replace(_NOBODY, stamp_s=picture.stamp_s))
            runner.send(topics.MASK, Mask(picture.stamp_s, picture.pixels * sees_rows))
        runner.settle()
        if engages and self.gate.is_ready and would_engage(world, self.gate):
            runner.engage()

    def finish(self) -> dict[str, Any]:
        """Drives on to the end, and gives the figures of a summary."""
        while not self.world.over:
            self.step()
        self.gate.count_refusal_as_stop()
        return self.world.score(self._folder, None) | self.gate.figures(has_people=False)
