"""Road masks and odometry in; the lane, a request to the gate and the field's progress out."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from fieldbot_core.causes import Reason
from fieldbot_core.config import changed
from fieldbot_core.errors import InputError, OdometryJumpError, StorageError
from fieldbot_core.explanations import explain
from fieldbot_core.jobs import Job
from fieldbot_core.poses import Pose, PoseHistory
from fieldbot_core.position import Anchor
from fieldbot_core.progress import Phase, Progress
from fieldbot_core.values import Adjustment, Mask
from fieldbot_machine.graph import Outputs, Surroundings
from fieldbot_machine.stages.placing import PlacingStage
from fieldbot_nav.lanes.navigator import Navigator
from fieldbot_nav.safety.gate import Status

if TYPE_CHECKING:
    from fieldbot_nav.field.mission import Mission


def _mission(navigator: Navigator, around: Surroundings) -> "Mission | None":
    """A replay or a simulation leaves a real field's file alone."""
    field = navigator.settings.field
    if field.turns == "stop":
        return None
    from fieldbot_nav.field.mission import Mission  # Shapely takes a while to load.

    file = Path(around.settings.pickup.map_folder).expanduser() / f"{field.name}.passes.json"
    return Mission(navigator, file if field.name and not around.folder else None)


class NavigationStage(PlacingStage):
    def __init__(self, job: Job, around: Surroundings) -> None:
        super().__init__([job], around)
        self._job, self._poses = job, PoseHistory()
        self._navigator = Navigator(around.settings, self._poses)
        self._mission = _mission(self._navigator, around)
        self._engaged, self._age_s = False, 0.0
        self._unopened: Reason | None = None

    def add_pose(self, pose: Pose, now_s: float) -> None:
        try:
            self._poses.add(pose)
        except OdometryJumpError:
            if self._mission:
                self._mission.lose_odometry()
            raise

    def add_anchor(self, anchor: Anchor, now_s: float) -> None:
        if self._mission:
            self._mission.where.add_anchor(anchor)

    def add_status(self, status: Status, now_s: float) -> None:
        self._engaged = status.state.may_move

    def adjust(self, adjustment: Adjustment, now_s: float) -> None:
        self._navigator.settings = changed(
            self._navigator.settings, "steering", speed_m_s=adjustment.speed_m_s, nudge_m=adjustment.nudge_m
        )

    def open_field(self, name: str, now_s: float) -> None:
        """Goes on with another field's passes. If they cannot be read, the machine is held until some can."""
        if name != self._navigator.settings.field.name or self._unopened:
            self.close(now_s)
            self._navigator.settings = changed(self._navigator.settings, "field", name=name)
            try:
                self._mission, self._unopened = _mission(self._navigator, self._around), None
            except InputError as error:
                self._mission, self._unopened = None, error.reason("field")

    def add_mask(self, mask: Mask, now_s: float) -> Outputs:
        if self._unopened:
            return [self._unopened]
        captured_s = self._captured_s(self._job.camera, mask.stamp_s)
        sight = self._navigator.look(mask, self._camera(self._job, mask.frame), captured_s)
        if self._mission:
            guidance, progress = self._mission.update(sight, self._engaged)
        else:
            guidance = self._navigator.follow(sight, self._engaged)
            progress = Progress(mask.stamp_s, Phase.ROW if guidance.lane else Phase.SEEK, 1, True)
        self.warning = explain(guidance.request) if isinstance(guidance.request, Reason) else None
        self._age_s = now_s - mask.stamp_s
        return [guidance.request, guidance, progress]

    def refuse(self, source: str, error: InputError, now_s: float) -> Outputs:
        return [error.reason(source)]

    def report(self, now_s: float) -> dict[str, object]:
        return {"age (s)": f"{self._age_s:.3f}", "field": self._navigator.settings.field.name or ""}

    def close(self, now_s: float) -> Outputs:
        if self._mission:
            with suppress(StorageError):  # The file is then some metres out of date.
                self._mission.where.save()
        return ()
