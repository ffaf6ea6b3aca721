"""Decides whether anything may move."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from fieldbot_core.boundary import read_boundary
from fieldbot_core.causes import Cause, Reason
from fieldbot_core.errors import InputError, OdometryJumpError
from fieldbot_core.poses import MAX_GAP_S, Pose, PoseHistory
from fieldbot_core.settings import Settings
from fieldbot_core.stamps import FUTURE_S
from fieldbot_core.values import Drive
from fieldbot_nav.safety.fence import Fence
from fieldbot_nav.safety.inputs import Source, Watchdog
from fieldbot_nav.safety.limits import limited
from fieldbot_nav.safety.placement import Obstacles
from fieldbot_nav.safety.zones import Slow, Zones

NAVIGATION, PICKUP, VIEW, ODOMETRY, ESTOP = "navigation", "pickup", "view", "odometry", "estop"
BASE, RELAYS = "base", "relays"
NOT_ENGAGED = Reason(Cause.NOT_ENGAGED)
_PRESSED, _TAKEN_OVER = Reason(Cause.EMERGENCY_STOP), Reason(Cause.OVERRIDE)
_BUSY_S = 1.0


class State(str, Enum):
    DISENGAGED = "disengaged"
    ENGAGED = "engaged"
    SLOWED = "slowed"
    STOPPED = "stopped"

    @property
    def may_move(self) -> bool:
        return self in (State.ENGAGED, State.SLOWED)


@dataclass(frozen=True)
class Status:
    state: State
    reason: Reason | None = None
    """Why it is in that state, unless it is simply engaged."""
    refusal: Reason | None = None
    """Why it would not engage now."""
    occupied: bool = False
    """A camera shows an obstacle in the stop zone."""


class SafetyGate:
    """Passes motion on while it is engaged and every input is good. Any stop lasts until the next `engage`."""

    def __init__(self, settings: Settings, sources: Sequence[Source]) -> None:
        """Navigation gives speed and curvature; the speed of any other request is an upper limit."""
        self._settings, self.working_m_s = settings, settings.steering.speed_m_s
        if settings.gate.estop_heartbeat:
            sources = [*sources, Source(ESTOP, topics=(ESTOP,))]
        # Odometry is checked first, because other inputs fail with it.
        ordered = sorted(sources, key=lambda source: source.name != ODOMETRY)
        self.inputs = {source.name: Watchdog(source, settings.gate) for source in ordered}
        self._unmeasured = (
            settings.vehicle.unmeasured if set(self.inputs) - {PICKUP, BASE, RELAYS, VIEW, ODOMETRY, ESTOP} else []
        )
        self.state = State.DISENGAGED
        self.reason: Reason | None = NOT_ENGAGED
        self.poses, self._zones = PoseHistory(), Zones(settings)
        boundary = settings.field.boundary if NAVIGATION in self.inputs else None
        self.fence = Fence(read_boundary(boundary), settings) if boundary else None
        self._requests: dict[str, Drive] = {}
        self._faults: dict[str, tuple[Reason, float]] = {}
        self._pressed = self._taken_over = False
        self._now_s = self._busy_s = -math.inf
        self._renewed_s = math.inf
        """When the cab page that engaged was last heard. Infinite if no page did."""
        self._last = Drive(0.0)

    @property
    def engaged(self) -> bool:
        return self.state.may_move

    def add_request(self, source: str, request: Drive | Reason, now_s: float) -> None:
        """A reason is a demand to stop."""
        if isinstance(request, Drive) and not all(map(math.isfinite, vars(request).values())):
            request = InputError("a request holds a value that is not a finite number").reason(source)
        if isinstance(request, Drive):
            self._accept(source, request.stamp_s, now_s)
            self._requests[source] = request
            if source == NAVIGATION:
                self._zones.steer(request, self._pose.speed_m_s)
        else:
            self.inputs[source].refuse(request)
            self.stop(request)

    def add_pose(self, pose: Pose, now_s: float) -> None:
        """Raises an InputError for a pose that is not finite or that jumps."""
        last = self.poses.latest
        try:
            self.poses.add(pose)
        except OdometryJumpError:
            assert last
            self._carry_over(last, pose)
            raise
        if last and abs(pose.stamp_s - last.stamp_s) > MAX_GAP_S:
            self._carry_over(last, pose)
        self._accept(ODOMETRY, (self.poses.latest or pose).stamp_s, now_s)

    def add_obstacles(self, source: str, obstacles: Obstacles, now_s: float, stamp_s: float | None = None) -> None:
        """`stamp_s` is the picture's own, where the time of capture differs from it."""
        self._accept(source, obstacles.stamp_s if stamp_s is None else stamp_s, now_s)
        newest = self.poses.latest or Pose(obstacles.stamp_s)
        apart_s = min(max(obstacles.stamp_s - newest.stamp_s, -MAX_GAP_S), 0)
        self._zones.add(source, obstacles, self.poses.at(obstacles.stamp_s) or newest.after(apart_s))

    def add_fault(self, origin: str, reason: Reason, now_s: float) -> None:
        """For a fault that is reported for as long as it lasts, such as a camera's."""
        self._faults[origin] = reason, now_s
        self.stop(reason)

    def add_busy(self, now_s: float) -> None:
        """Repeated for as long as the computer cannot keep up."""
        self._busy_s = now_s

    def emergency_stop(self, pressed: bool, now_s: float) -> None:
        self._pressed = pressed
        if ESTOP in self.inputs:
            self.inputs[ESTOP].accept(now_s, now_s)
        if pressed:
            self.stop(_PRESSED)

    def override(self, active: bool) -> None:
        self._taken_over = active
        if active:
            self.disengage(_TAKEN_OVER)

    def engage(self, now_s: float, leased: bool = False) -> Reason | None:
        """Returns the reason for a refusal: engaging early would let the machine set off unannounced."""
        if leased or not self.permits(now_s):
            self._renewed_s = now_s if leased else math.inf
        if self.permits(now_s):
            return None
        if (refusal := self._hindrance(now_s)) is None:
            self._zones.clear_stop_zone(self._speed_m_s, now_s, self._pose)
            self.state, self.reason, self._last = State.ENGAGED, None, Drive(now_s)
        return refusal

    def renew(self, now_s: float) -> None:
        if self.permits(now_s) and self._renewed_s < math.inf:
            self._renewed_s = now_s

    def disengage(self, reason: Reason = NOT_ENGAGED) -> None:
        self.state, self.reason = State.DISENGAGED, reason

    def stop(self, reason: Reason) -> None:
        """The first cause stays on show."""
        if self.engaged:
            self.state, self.reason = State.STOPPED, reason

    def permits(self, now_s: float) -> bool:
        self._note_time(now_s)
        if self.engaged and (hindrance := self._hindrance(now_s)):
            self.stop(hindrance)
        return self.engaged

    def status(self, now_s: float) -> Status:
        if self.permits(now_s):
            return Status(self.state, self.reason)
        in_the_way = self._zones.stop(self._speed_m_s, now_s, only_present=True)
        occupied = in_the_way is not None and in_the_way.cause is Cause.OBSTACLE
        return Status(self.state, self.reason, self._hindrance(now_s), occupied)

    def command(self, now_s: float) -> Drive:
        """What the wheels get."""
        if not self.permits(now_s):
            self._last = Drive(now_s)
            return self._last
        slow = self._slowdown()
        if slow and not slow.speed_m_s:
            self.stop(slow.reason)
            return self.command(now_s)
        self.state, self.reason = (State.SLOWED, slow.reason) if slow else (State.ENGAGED, None)
        if (request := self._requests.get(NAVIGATION)) is None:
            return Drive(now_s)
        speed_m_s = min(self.working_m_s, abs(request.speed_m_s), slow.speed_m_s if slow else math.inf)
        speed_m_s = math.copysign(speed_m_s, request.speed_m_s)
        elapsed_s = min(max(now_s - self._last.stamp_s, 0), self._settings.gate.max_age_s)
        self._last = limited(
            Drive(now_s, speed_m_s, request.curvature_per_m), self._last, elapsed_s, self._settings.vehicle
        )
        return self._last

    @property
    def _pose(self) -> Pose:
        return self.poses.latest or Pose(self._now_s)

    @property
    def _speed_m_s(self) -> float:
        """Odometry that wrongly reads zero must not shrink the zones."""
        return max(abs(self._pose.speed_m_s), abs(self._last.speed_m_s))

    def _hindrance(self, now_s: float) -> Reason | None:
        """What forbids motion now."""
        if self._pressed or self._taken_over:
            return _PRESSED if self._pressed else _TAKEN_OVER
        if self.engaged and now_s - self._renewed_s > self._settings.cab.lease_s:
            return Reason(Cause.CAB_LOST, details={"limit_s": self._settings.cab.lease_s})
        for reason, heard_s in self._faults.values():
            if abs(now_s - heard_s) <= self._settings.gate.max_age_s:
                return reason
        for watchdog in self.inputs.values():
            if problem := watchdog.problem(now_s):
                return problem
        if self._unmeasured:
            return Reason(Cause.VEHICLE_UNKNOWN, details={"settings": self._unmeasured})
        if (fenced := self._fenced()) and not fenced.speed_m_s:
            return fenced.reason
        return self._zones.stop(self._speed_m_s, now_s, only_present=not self.engaged)

    def _fenced(self) -> Slow | None:
        request = self._requests.get(NAVIGATION)
        return self.fence.limit(self._pose, request) if self.fence and request else None

    def _carry_over(self, before: Pose, after: Pose) -> None:
        self._zones.carry_over(before, after)
        if self.fence:
            self.fence.break_off(after.stamp_s)

    def _slowdown(self) -> Slow | None:
        limits = [
            Slow(
                max(request.speed_m_s, 0), Reason(Cause.CAMERA_SUSPECT if source == VIEW else Cause.DENSE_FILM, source)
            )
            for source, request in self._requests.items()
            if source != NAVIGATION and request.speed_m_s < self.working_m_s
        ]
        slow_m_s = self._settings.zones.slow_speed_m_s
        if abs(self._now_s - self._busy_s) < _BUSY_S and slow_m_s < self.working_m_s:
            limits.append(Slow(slow_m_s, Reason(Cause.BUSY)))
        if for_obstacles := self._zones.slow(self._speed_m_s, self.working_m_s):
            limits.append(for_obstacles)
        if request := self._requests.get(NAVIGATION):
            unseen = self._zones.unseen(self._pose, min(self.working_m_s, abs(request.speed_m_s)))
            limits += filter(None, [unseen, self._fenced()])
        return min(limits, key=lambda limit: limit.speed_m_s, default=None)

    def _accept(self, source: str, stamp_s: float, now_s: float) -> None:
        self._note_time(now_s)
        if self.engaged and (problem := self.inputs[source].problem(now_s)):
            self.stop(problem)  # A gap counts even if it ends before the next command is due.
        self.inputs[source].accept(stamp_s, now_s)

    def _note_time(self, now_s: float) -> None:
        if now_s < self._now_s - FUTURE_S:
            self.stop(Reason(Cause.CLOCK_JUMPED))
        self._now_s = now_s
