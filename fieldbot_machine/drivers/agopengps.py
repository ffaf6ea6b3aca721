"""Steers through an AgOpenGPS board. Such a board cannot brake: at any stop it hands the wheel back to the driver."""

import math
from collections.abc import Callable, Iterator

from fieldbot_core.causes import Cause, Reason
from fieldbot_core.driver_settings import BaseSettings
from fieldbot_core.errors import InputError
from fieldbot_core.explanations import explain
from fieldbot_core.poses import Pose
from fieldbot_core.values import Adjustment, Drive
from fieldbot_machine.drivers.agopengps_messages import HELLO, command, decode
from fieldbot_machine.drivers.board_link import BoardLink
from fieldbot_machine.drivers.board_odometry import BoardOdometry
from fieldbot_machine.drivers.permit import Permit
from fieldbot_machine.drivers.steering_check import ROLLING_M_S, SteeringCheck
from fieldbot_machine.drivers.values import Sentence, Wheels
from fieldbot_machine.graph import Outputs, Stage, Surroundings
from fieldbot_nav.safety.gate import BASE

LISTEN_S, SEND_S = 0.02, 0.05
_APART_S = 0.03
"""Every 25 ms the firmware compares the last two commands, so among closer ones it would miss an engagement."""
_MOST_OF_WORKING_SPEED = 1.5
"""The steering looks ahead by the working speed. Driven much faster than that, the machine would weave."""
_TAKING_HOLD_S, _LAST_RELEASES = 0.25, 5


class BoardStage(Stage):
    def __init__(
        self, steers: bool, around: Surroundings, link: Callable[[BaseSettings], BoardLink] = BoardLink
    ) -> None:
        """Unless it `steers`, it only asks for the wheel angle, and another program may command the board."""
        self._settings = settings = around.settings
        self._steers, self._link = steers, link(settings.base)
        self._permit, self._check = Permit(settings.gate), SteeringCheck(settings)
        self._odometry = BoardOdometry(settings) if settings.base.odometry else None
        self._wheels, self._wheels_s = Wheels(0.0, False, False, False), -math.inf
        self._speed_m_s, self._forwards, self._command_s = 0.0, 1.0, -math.inf
        self._steering_since_s: float | None = None
        self._has_taken_hold, self._steered_s = False, -math.inf
        self._working_m_s = settings.steering.speed_m_s

    def add_engaged(self, engaged: bool, now_s: float) -> None:
        self._permit.hear(engaged, now_s)
        self._let_go_if_due(now_s)

    def add_command(self, drive: Drive, now_s: float) -> None:
        self._check.add_command(drive)
        self._command_s, self._forwards = drive.stamp_s, math.copysign(1, drive.speed_m_s or self._forwards)

    def adjust(self, adjustment: Adjustment, now_s: float) -> None:
        self._working_m_s = adjustment.speed_m_s

    def add_pose(self, pose: Pose, now_s: float) -> None:
        self._speed_m_s = pose.speed_m_s if math.isfinite(pose.speed_m_s) else 0.0

    def listen(self, now_s: float) -> Iterator[object]:
        for heard in map(decode, self._link.receive()):
            if isinstance(heard, Wheels) and (heard.commanded or not self._steers):
                self._add_wheels(heard, now_s)
            elif isinstance(heard, Sentence) and self._odometry:
                yield self._odometry.add(heard, self._wheels.angle_rad, now_s)
        self._let_go_if_due(now_s)
        if self._odometry and (pose := self._odometry.pose(now_s)):
            self.add_pose(pose, now_s)
            yield pose

    def tick(self, now_s: float) -> Outputs:
        problem = self._link_problem(now_s)
        if self._steers and self._permit.holds(now_s):
            self._permit.revoke(problem or self._steering_problem(now_s))
        request = self._permit.request(problem, now_s)
        self.warning = explain(request) if isinstance(request, Reason) else None
        if not (self._steers and self._permit.holds(now_s)):
            self._let_go()
        elif abs(now_s - self._steered_s) >= _APART_S:
            self._link.send(command(self._speed_m_s, self._check.wanted_rad))
            self._steered_s = now_s
            self._steering_since_s = now_s if self._steering_since_s is None else self._steering_since_s
        return [request]

    def refuse(self, source: str, error: InputError, now_s: float) -> Outputs:
        request = self._permit.request(error.reason(BASE), now_s)
        self._let_go()
        return [request]

    def report(self, now_s: float) -> dict[str, object]:
        return {
            "wheel angle (deg)": f"{math.degrees(self._wheels.angle_rad):.1f}",
            "steer switch": "on" if self._wheels.may_steer else "off",
            "work switch": "on" if self._wheels.work_switch else "off",
            "speed (m/s)": f"{self._speed_m_s:.2f}",
        }

    def close(self, now_s: float) -> Outputs:
        """Left alone, a board would hold the last angle for 2.5 s."""
        for _ in range(_LAST_RELEASES):
            self._let_go()
        self._link.close()
        return ()

    def _add_wheels(self, wheels: Wheels, now_s: float) -> None:
        """Some boards take the wheel again as soon as the driver lets go, so a single answer must count."""
        self._wheels, self._wheels_s = wheels, now_s
        if self._steering_since_s is None:
            return
        is_early = now_s - self._steering_since_s <= _TAKING_HOLD_S + self._settings.gate.max_silence_s
        if not wheels.may_steer and (self._has_taken_hold or not is_early):
            taken_over = self._has_taken_hold and not is_early
            self._permit.revoke(Reason(Cause.OVERRIDE if taken_over else Cause.STEERING_OFF, BASE))
        self._has_taken_hold |= wheels.may_steer

    def _link_problem(self, now_s: float) -> Reason | None:
        """What also forbids engaging."""
        settings = self._settings
        if abs(now_s - self._wheels_s) > settings.gate.max_silence_s:
            return Reason(Cause.LINK_LOST, BASE, {"device": "steering board", "address": settings.base.address})
        if self._odometry and self._odometry.pose(now_s) is None:
            return Reason(Cause.NO_SPEED, BASE)
        limit_m_s = round(_MOST_OF_WORKING_SPEED * self._working_m_s, 2)
        is_too_fast = self._steers and abs(self._speed_m_s) > limit_m_s
        return Reason(Cause.TOO_FAST, BASE, {"limit_m_s": limit_m_s}) if is_too_fast else None

    def _steering_problem(self, now_s: float) -> Reason | None:
        if abs(now_s - self._command_s) > (limit_s := self._settings.gate.max_age_s):
            return Reason(Cause.STALE, "gate", {"limit_s": limit_s})
        if self._speed_m_s * self._forwards < -ROLLING_M_S:
            return Reason(Cause.WRONG_DIRECTION, BASE)
        return self._check.problem(self._wheels.angle_rad, self._speed_m_s, now_s)

    def _let_go_if_due(self, now_s: float) -> None:
        """A release does not wait for the next tick."""
        if self._steering_since_s is not None and not self._permit.holds(now_s):
            self._let_go()

    def _let_go(self) -> None:
        self._link.send(command(self._speed_m_s, None) if self._steers else HELLO)
        self._steering_since_s, self._has_taken_hold, self._forwards = None, False, 1.0
        self._check.rest()
