"""Looks and odometry in; the film map and requests for the tool out."""

import math
import os
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from fieldbot_core.causes import Reason
from fieldbot_core.errors import InputError, OdometryJumpError
from fieldbot_core.explanations import explain
from fieldbot_core.jobs import Job, cameras_of
from fieldbot_core.poses import MAX_GAP_S, Pose, PoseHistory
from fieldbot_core.position import Anchor
from fieldbot_core.progress import Progress
from fieldbot_core.values import Boxes, Drive, PickTarget
from fieldbot_machine.graph import Outputs, Surroundings
from fieldbot_machine.stages.placing import PlacingStage
from fieldbot_machine.values import NearbyScraps
from fieldbot_nav.pickup.looks import Look, narrow_view
from fieldbot_nav.pickup.picker import Picker
from fieldbot_nav.safety.gate import Status

RUN_MAP = "film.sqlite"
_SLACK_M = 0.5


def _map_file(around: Surroundings, field: str | None) -> Path:
    """A replay or a simulation never writes to a real field's file."""
    if around.folder:
        return around.folder / RUN_MAP
    name = f"field-{field}" if field else f"film-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"
    return Path(around.settings.pickup.map_folder).expanduser() / f"{name}.sqlite"


def _has_restarted(last: Pose, pose: Pose) -> bool:
    """After a silence, odometry is further on than the machine can have got."""
    elapsed_s = pose.stamp_s - last.stamp_s
    within_m = _SLACK_M + 1.5 * max(abs(last.speed_m_s), abs(pose.speed_m_s)) * elapsed_s
    return abs(elapsed_s) > MAX_GAP_S and math.hypot(pose.x_m - last.x_m, pose.y_m - last.y_m) > within_m


class PickupStage(PlacingStage):
    def __init__(self, jobs: Sequence[Job], around: Surroundings) -> None:
        super().__init__(jobs, around)
        self._poses, self._max_age_s = PoseHistory(), around.settings.gate.max_age_s
        self._open = partial(Picker, around.settings, self._poses, cameras=cameras_of(jobs))
        self._picker = self._open(_map_file(around, around.settings.field.name))
        self._unopened: Reason | None = None
        self._engaged_s = self._jumped_s = -math.inf
        self._tool_down, self._may_move = True, False
        self._looking: set[Job] = set()
        self._refused: tuple[Reason, float] | None = None
        self._sent: Drive | Reason | None = None

    def add_pose(self, pose: Pose, now_s: float) -> None:
        last = self._poses.latest
        try:
            self._poses.add(pose)
        except OdometryJumpError:
            self._begin_shift(pose)
            raise
        if last and _has_restarted(last, pose):
            self._begin_shift(pose)

    def add_anchor(self, anchor: Anchor, now_s: float) -> None:
        if anchor.stamp_s > self._jumped_s:
            self._picker.log.add_anchor(anchor)

    def add_look(self, job: Job, look: Look, now_s: float) -> Outputs:
        self._looking.add(job)
        return self._add(job, look, now_s)

    def add_boxes(self, job: Job, boxes: Boxes, now_s: float) -> Outputs:
        """For a detector of the user's own. Fieldbot's has sent these boxes already, in a look."""
        return () if job in self._looking else self._add(job, Look(boxes.stamp_s, boxes.frame, boxes), now_s)

    def open_field(self, name: str, now_s: float) -> Outputs:
        """Goes on in another field's file. If that cannot be opened, the machine is held until one can."""
        self._unopened = None
        if (path := _map_file(self._around, name)) != self._picker.store.path:
            try:
                last, self._picker = self._picker, self._open(path)
            except InputError as error:
                self._unopened = error.reason("film map")
                raise
            last.close()
        return self._request(now_s)

    def add_progress(self, progress: Progress, now_s: float) -> None:
        self._tool_down = progress.tool_down

    def add_status(self, status: Status, now_s: float) -> None:
        if self._may_move and not status.state.may_move and status.reason:
            self._picker.log.add_stop(status.reason.cause)
        self._may_move = status.state.may_move

    def add_engaged(self, engaged: bool, now_s: float) -> None:
        self._engaged_s = now_s if engaged else -math.inf

    def add_feedback(self, success: bool, target: PickTarget, now_s: float) -> None:
        self._picker.planner.report(target, success)

    def tick(self, now_s: float) -> Outputs:
        """A gate that has fallen silent lets the tool do nothing."""
        permitted = self._tool_down and abs(now_s - self._engaged_s) < self._max_age_s
        return [*self._picker.tick(now_s, permitted), *self._request(now_s)]

    def show(self, now_s: float) -> Outputs:
        return [NearbyScraps(now_s, self._picker.map.scraps)]

    def refuse(self, source: str, error: InputError, now_s: float) -> Outputs:
        self._refused = error.reason(source), now_s
        return self._request(now_s)

    def report(self, now_s: float) -> dict[str, object]:
        return {
            "map_file": str(self._picker.store.path.absolute()),
            "scraps nearby": len(self._picker.map.scraps),
            "pictures without odometry": self._picker.unplaced,
        }

    def close(self, now_s: float) -> Outputs:
        self._picker.close()
        return ()

    def _add(self, job: Job, look: Look, now_s: float) -> Outputs:
        self._picker.planner.slip = self._view(job.camera).slip
        captured = replace(look, stamp_s=self._captured_s(job.camera, look.stamp_s))
        self._picker.add_look(captured, self._camera(job, look.frame), now_s, job.camera, self._sees(job.camera))
        return self._request(now_s)

    def _begin_shift(self, pose: Pose) -> None:
        self._jumped_s = pose.stamp_s
        self._picker.begin_shift()

    def _request(self, now_s: float) -> Outputs:
        """A reason to stop is repeated, for a gate that starts later. The same drive again would tell it nothing."""
        if self._refused and abs(now_s - self._refused[1]) > self._max_age_s:
            self._refused = None
        refusal = self._refused[0] if self._refused else self._unopened
        last, self._sent = self._sent, refusal or self._picker.request
        shift = self._picker.log.shift
        if isinstance(self._sent, Reason):
            self.warning = explain(self._sent)
            return [self._sent]
        self.warning = narrow_view(shift.tool_m, shift.tool_seen_m)
        return [self._sent] if self._sent != last else []
