"""Film boxes and odometry in; the film map and requests for the tool out."""

import math
import os
import time
from collections.abc import Sequence
from pathlib import Path

from fieldbot_core.causes import Reason
from fieldbot_core.errors import InputError
from fieldbot_core.explanations import explain
from fieldbot_core.jobs import Job, cameras_of
from fieldbot_core.poses import Pose, PoseHistory
from fieldbot_core.values import Boxes, Drive, Fix, PickTarget
from fieldbot_machine.graph import Outputs, Surroundings
from fieldbot_machine.stages.placing import PlacingStage
from fieldbot_machine.values import NearbyScraps
from fieldbot_nav.pickup.picker import Picker

RUN_MAP = "film.sqlite"


def _map_file(around: Surroundings) -> Path:
    if around.folder:
        return around.folder / RUN_MAP
    name = f"film-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.sqlite"
    return Path(around.settings.pickup.map_folder).expanduser() / name


class PickupStage(PlacingStage):
    def __init__(self, jobs: Sequence[Job], around: Surroundings) -> None:
        super().__init__(jobs, around)
        self._poses, self._max_age_s = PoseHistory(), around.settings.gate.max_age_s
        self._picker = Picker(around.settings, self._poses, _map_file(around), cameras_of(jobs))
        self._engaged_s = -math.inf
        self._refused: tuple[Reason, float] | None = None
        self._sent: Drive | Reason | None = None

    def add_pose(self, pose: Pose, now_s: float) -> None:
        self._poses.add(pose)

    def add_fix(self, fix: Fix | None, now_s: float) -> None:
        if fix:
            self._picker.add_fix(fix)

    def add_boxes(self, job: Job, boxes: Boxes, now_s: float) -> Outputs:
        self._picker.add_boxes(boxes, self._camera(job, boxes.frame), now_s, job.camera)
        return self._request(now_s)

    def add_engaged(self, engaged: bool, now_s: float) -> None:
        self._engaged_s = now_s if engaged else -math.inf

    def add_feedback(self, success: bool, target: PickTarget, now_s: float) -> None:
        self._picker.planner.report(target, success)

    def tick(self, now_s: float) -> Outputs:
        """A gate that has fallen silent lets the tool do nothing."""
        return [*self._picker.tick(now_s, abs(now_s - self._engaged_s) < self._max_age_s), *self._request(now_s)]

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

    def _request(self, now_s: float) -> Outputs:
        """A reason to stop is repeated, for a gate that starts later. The same drive again would tell it nothing."""
        if self._refused and abs(now_s - self._refused[1]) > self._max_age_s:
            self._refused = None
        last, self._sent = self._sent, self._refused[0] if self._refused else self._picker.request
        self.warning = explain(self._sent) if isinstance(self._sent, Reason) else None
        return [self._sent] if self.warning or self._sent != last else []
