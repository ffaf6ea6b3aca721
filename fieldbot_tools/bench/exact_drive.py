"""A drive over film with perfect detections, to measure the map and the planner on their own."""

from collections import deque
from dataclasses import replace
from pathlib import Path

import numpy as np

from fieldbot_core.camera import Camera
from fieldbot_core.config import changed
from fieldbot_core.poses import Pose, PoseHistory
from fieldbot_core.settings import Settings
from fieldbot_core.values import Boxes, Drive, Floats, ToolCommand
from fieldbot_core.view import Slip
from fieldbot_nav.pickup.picker import Picker
from fieldbot_nav.pickup.tool import TICK_S
from fieldbot_perception.suppression import areas
from fieldbot_sim.pick_judge import PickJudge
from fieldbot_sim.scenarios import simulated_camera
from fieldbot_sim.vehicle import Vehicle

_SQUARE = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2


def exact_boxes(film: Floats, size_m: Floats | float, camera: Camera, pose: Pose) -> Boxes:
    """The boxes of rectangles on the ground, cut by the picture's edge."""
    outlines = camera.to_pixels(pose.to_base(film[:, None] + _SQUARE * size_m))
    corners = np.clip(np.hstack([outlines.min(axis=1), outlines.max(axis=1)]) + 0.5, 0, camera.lens.size * 2)
    corners = corners[areas(corners) > 4]
    return Boxes(pose.stamp_s, corners, np.ones(len(corners)), np.zeros(len(corners), int))


class ExactDrive:
    def __init__(self, settings: Settings, film: Floats, map_file: Path, size_m: float = 0.06) -> None:
        self._sim, self._film, self._size_m = settings.sim, film, size_m
        self._camera = simulated_camera("down", settings.down)
        self._poses = PoseHistory()
        self._in_transit: deque[Boxes] = deque()
        self._captured_s = -np.inf
        self._slid = 0j
        self.slip = Slip()
        """How the true machine differs from `vehicle`, which is its odometry."""
        self.vehicle = Vehicle(Pose(0), changed(settings, "sim", slip=0, drift_deg_m=0))
        self.picker = Picker(settings, self._poses, map_file)
        self.judge = PickJudge(film, settings)

    def step(self, speed_m_s: float, curvature_per_m: float = 0.0, permitted: bool = True) -> list[ToolCommand]:
        self.vehicle.step(Drive(0, min(speed_m_s, self.picker.planner.speed_limit_m_s), curvature_per_m), TICK_S)
        self._poses.add(counted := self.vehicle.pose)
        self._slid += (
            counted.speed_m_s * TICK_S * complex(-self.slip.along, self.slip.aside) * np.exp(1j * counted.yaw_rad)
        )
        pose = replace(counted, x_m=counted.x_m + self._slid.real, y_m=counted.y_m + self._slid.imag)
        self.judge.step(pose)
        if pose.stamp_s - self._captured_s >= 1 / self._sim.camera_hz - 1e-6:
            self._captured_s = pose.stamp_s
            near = (np.abs(self._film[:, 0] - pose.x_m) < 3) & ~self.judge.picked
            self._in_transit.append(exact_boxes(self._film[near], self._size_m, self._camera, pose))
        while self._in_transit and self._in_transit[0].stamp_s + self._sim.camera_delay_s <= pose.stamp_s:
            self.picker.add_boxes(self._in_transit.popleft(), self._camera, pose.stamp_s)
        commands = self.picker.tick(pose.stamp_s, permitted)
        for command in commands:
            self.judge.command(command, pose.stamp_s)
        return commands
