"""Road masks and odometry in; the lane and a request to the gate out."""

from fieldbot_core.causes import Reason
from fieldbot_core.config import changed
from fieldbot_core.errors import InputError
from fieldbot_core.explanations import explain
from fieldbot_core.jobs import Job
from fieldbot_core.poses import Pose, PoseHistory
from fieldbot_core.values import Adjustment, Mask
from fieldbot_machine.graph import Outputs, Surroundings
from fieldbot_machine.stages.placing import PlacingStage
from fieldbot_nav.lanes.navigator import Navigator
from fieldbot_nav.safety.gate import Status


class NavigationStage(PlacingStage):
    def __init__(self, job: Job, around: Surroundings) -> None:
        super().__init__([job], around)
        self._job, self._poses = job, PoseHistory()
        self._navigator = Navigator(around.settings, self._poses)
        self._engaged, self._age_s = False, 0.0

    def add_pose(self, pose: Pose, now_s: float) -> None:
        self._poses.add(pose)

    def add_status(self, status: Status, now_s: float) -> None:
        self._engaged = status.state.may_move

    def adjust(self, adjustment: Adjustment, now_s: float) -> None:
        self._navigator.settings = changed(
            self._navigator.settings, "steering", speed_m_s=adjustment.speed_m_s, nudge_m=adjustment.nudge_m
        )

    def add_mask(self, mask: Mask, now_s: float) -> Outputs:
        guidance = self._navigator.update(mask, self._camera(self._job, mask.frame), self._engaged)
        self.warning = explain(guidance.request) if isinstance(guidance.request, Reason) else None
        self._age_s = now_s - mask.stamp_s
        return [guidance.request, guidance]

    def refuse(self, source: str, error: InputError, now_s: float) -> Outputs:
        return [error.reason(source)]

    def report(self, now_s: float) -> dict[str, object]:
        return {"age (s)": f"{self._age_s:.3f}"}
