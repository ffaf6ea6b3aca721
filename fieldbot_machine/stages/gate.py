"""The only source of what moves the wheels and the tool."""

import math
from collections.abc import Sequence
from dataclasses import replace

from fieldbot_core.causes import Cause, Reason
from fieldbot_core.errors import InputError
from fieldbot_core.explanations import explain
from fieldbot_core.jobs import Job, cameras_of, of_kind
from fieldbot_core.poses import Pose
from fieldbot_core.position import Anchor
from fieldbot_core.settings import Settings
from fieldbot_core.values import Adjustment, Boxes, Drive, ToolCommand
from fieldbot_machine.drivers.wiring import driver_sources
from fieldbot_machine.graph import Answer, Outputs, Surroundings
from fieldbot_machine.stages.placing import PlacingStage
from fieldbot_machine.values import Busy
from fieldbot_nav.safety.gate import NAVIGATION, NOT_ENGAGED, ODOMETRY, PICKUP, VIEW, SafetyGate, State, Status
from fieldbot_nav.safety.inputs import Source
from fieldbot_nav.safety.placement import place
from fieldbot_nav.safety.tool_gate import ToolGate

WATCH_S = 0.01
"""A stop does not wait for the next command to be due."""


def state_text(status: Status) -> str:
    return f"{status.state.value}: {explain(status.reason)}" if status.reason else status.state.value


def _sources(jobs: Sequence[Job], settings: Settings) -> list[Source]:
    planners = [
        Source(name, tuple(cameras_of(own)), (*(job.node for job in own), name))
        for name, kind in ((NAVIGATION, "road"), (PICKUP, "film"))
        if (own := of_kind(jobs, kind))
    ]
    lookouts = [Source(job.name, (job.camera,), (job.node,)) for job in of_kind(jobs, "people")]
    checks = [Source(VIEW, tuple(cameras_of(jobs)), (VIEW,))] if settings.view.enabled else []
    return [*planners, *lookouts, *checks, *driver_sources(jobs, settings), Source(ODOMETRY, topics=("odom",))]


class GateStage(PlacingStage):
    def __init__(self, jobs: Sequence[Job], around: Surroundings) -> None:
        super().__init__(of_kind(jobs, "people"), around)
        self._settings = around.settings
        self._gate = SafetyGate(self._settings, _sources(jobs, self._settings))
        self._tool = ToolGate(self._settings, self._gate) if of_kind(jobs, "film") else None
        self._status: Status | None = None
        self._sent_s = -math.inf

    def add_request(self, source: str, request: Drive | Reason, now_s: float) -> Outputs:
        """A new steering command does not wait for the timer."""
        self._gate.add_request(source, request, now_s)
        return self._send(now_s) if source == NAVIGATION and isinstance(request, Drive) else ()

    def add_driver_request(self, source: str, request: Drive | Reason, now_s: float) -> None:
        """A driver's fault is named before the odometry that fails with it."""
        if isinstance(request, Reason):
            self._gate.add_fault(source, request, now_s)
        else:
            self._gate.add_request(source, request, now_s)

    def add_tool_command(self, command: ToolCommand, now_s: float) -> Outputs:
        return self._tool.request(command, now_s) if self._tool else ()

    def add_boxes(self, job: Job, boxes: Boxes, now_s: float) -> None:
        camera, captured_s = self._camera(job, boxes.frame), self._captured_s(job.camera, boxes.stamp_s)
        obstacles = place(replace(boxes, stamp_s=captured_s), camera, job.camera, self._settings)
        self._gate.add_obstacles(job.name, obstacles, now_s, boxes.stamp_s)

    def add_fault(self, job: Job, reason: Reason, now_s: float) -> None:
        self._gate.add_fault(job.name, reason, now_s)

    def add_pose(self, pose: Pose, now_s: float) -> None:
        self._gate.add_pose(pose, now_s)

    def add_anchor(self, anchor: Anchor, now_s: float) -> None:
        if self._gate.fence:
            self._gate.fence.add_anchor(anchor)

    def add_busy(self, busy: Busy, now_s: float) -> None:
        self._gate.add_busy(now_s)

    def add_estop(self, pressed: bool, now_s: float) -> None:
        self._gate.emergency_stop(pressed, now_s)

    def add_override(self, active: bool, now_s: float) -> None:
        self._gate.override(active)

    def adjust(self, adjustment: Adjustment, now_s: float) -> None:
        self._gate.working_m_s = adjustment.speed_m_s

    def engage(self, wanted: bool, now_s: float) -> Outputs:
        if not wanted:
            self._gate.disengage(NOT_ENGAGED)
        return [Answer(self._gate.engage(now_s) if wanted else None), *self._send(now_s)]

    def engage_from_cab(self, wanted: bool, now_s: float) -> Outputs:
        """The gate keeps the lease, so it also runs out when the cab's process dies or hangs."""
        if not wanted:
            self._gate.disengage(Reason(Cause.CAB_STOP))
        return [Answer(self._gate.engage(now_s, leased=True) if wanted else None), *self._send(now_s)]

    def add_heartbeat(self, beat: bool, now_s: float) -> None:
        self._gate.renew(now_s)

    def tick(self, now_s: float) -> Outputs:
        """On a clock that stands still, a command is always due."""
        is_due = not 0 < now_s - self._sent_s < 1 / self._settings.gate.rate_hz - WATCH_S + 1e-6
        return self._send(now_s) if is_due or self._gate.status(now_s) != self._status else ()

    def refuse(self, source: str, error: InputError, now_s: float) -> Outputs:
        self._gate.add_fault(source, error.reason(source), now_s)
        return ()

    def report(self, now_s: float) -> dict[str, object]:
        status = self._status or Status(State.DISENGAGED, NOT_ENGAGED)
        return {
            "state": status.state.value,
            "cause": status.reason.cause.value if status.reason else "",
            "source": status.reason.source if status.reason else "",
            "ready": explain(status.refusal) if status.refusal else "yes",
        } | {f"{name} age (s)": f"{each.age_s(now_s):.3f}" for name, each in self._gate.inputs.items()}

    def close(self, now_s: float) -> Outputs:
        self._gate.disengage(Reason(Cause.SHUTDOWN))
        return self._send(now_s)

    def _send(self, now_s: float) -> Outputs:
        self._sent_s = now_s
        outputs = [self._gate.command(now_s), *(self._tool.idle(now_s) if self._tool else ()), self._gate.engaged]
        last, self._status = self._status, self._gate.status(now_s)
        if self._status == last:
            return outputs
        self.warning = None if self._status.state is State.ENGAGED else state_text(self._status)
        return [*outputs, self._status]
