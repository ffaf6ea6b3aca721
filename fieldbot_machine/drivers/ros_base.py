"""Watches the wheel angle of a base that takes `cmd_vel` and publishes `joint_states`."""

import math
from statistics import fmean

from fieldbot_core.causes import Reason
from fieldbot_core.errors import InputError
from fieldbot_core.explanations import explain
from fieldbot_core.poses import Pose
from fieldbot_core.values import Drive
from fieldbot_machine.drivers.permit import Permit
from fieldbot_machine.drivers.steering_check import SteeringCheck
from fieldbot_machine.drivers.values import Joints
from fieldbot_machine.graph import Outputs, Stage, Surroundings
from fieldbot_nav.safety.gate import BASE


class RosBaseStage(Stage):
    def __init__(self, around: Surroundings) -> None:
        self._joints = around.settings.base.steering_joints or []
        self._permit, self._check = Permit(around.settings.gate), SteeringCheck(around.settings)
        self._speed_m_s = self._angle_rad = 0.0
        self._heard_s: float | None = None
        self.warning = f"no joint state has held {', '.join(self._joints)} yet"

    def add_engaged(self, engaged: bool, now_s: float) -> None:
        self._permit.hear(engaged, now_s)

    def add_command(self, drive: Drive, now_s: float) -> None:
        self._check.add_command(drive)

    def add_pose(self, pose: Pose, now_s: float) -> None:
        self._speed_m_s = pose.speed_m_s

    def add_joints(self, joints: Joints, now_s: float) -> None:
        """Other joints may share the topic."""
        if all(name in joints.positions for name in self._joints):
            angle_rad = fmean(joints.positions[name] for name in self._joints)
            if not math.isfinite(angle_rad):
                raise InputError("the wheel angle in joint_states is not a finite number")
            self._angle_rad, self._heard_s = angle_rad, now_s

    def tick(self, now_s: float) -> Outputs:
        """The request carries the time of the last wheel angle, so the gate notices when none comes."""
        if self._heard_s is None:
            return ()
        if self._permit.holds(now_s):
            self._permit.revoke(self._check.problem(self._angle_rad, self._speed_m_s, now_s))
        else:
            self._check.rest()
        request = self._permit.request(None, self._heard_s)
        self.warning = explain(request) if isinstance(request, Reason) else None
        return [request]

    def refuse(self, source: str, error: InputError, now_s: float) -> Outputs:
        return [self._permit.request(error.reason(BASE), now_s)]

    def report(self, now_s: float) -> dict[str, object]:
        return {"wheel angle (deg)": f"{math.degrees(self._angle_rad):.1f}"}
