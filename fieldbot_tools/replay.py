"""Runs a recording through the stages. Nothing here touches ROS, so it cannot reach an actuator."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from fieldbot_core.errors import InputError
from fieldbot_core.poses import Pose
from fieldbot_core.settings import Settings
from fieldbot_nav.pickup.tool import TICK_S
from fieldbot_tools.pipeline import Pipeline
from fieldbot_tools.recordings.events import Recording, Shot, Unreadable
from fieldbot_tools.recordings.opening import replayed_events
from fieldbot_tools.reports.folder import RUN_FILES, clear_folder

_MOST_CAUSES = 3


def replay(
    recording: Recording, source: str, folder: Path, settings: Settings, on_shot: Callable[[], None] = lambda: None
) -> dict[str, Any]:
    """Returns the summary. If it fails part of the way, what was done by then is written first."""
    run = None
    try:
        run = _Replay(Pipeline(settings, recording.rigs, folder))
        for event in replayed_events(recording, settings.replay.speed_m_s):
            run.add(event)
            if isinstance(event, Shot):
                on_shot()
        if not run.pipeline.writer.counts:
            raise InputError(f"no picture of {source} could be read: {'; '.join(run.causes) or 'it is empty'}")
    except (InputError, KeyboardInterrupt) as error:
        if run and run.pipeline.writer.counts:
            run.close(source, [f"Ended early: {str(error) or 'interrupted'}"])
        else:
            clear_folder(folder, RUN_FILES)
        raise
    return run.close(source, [])


class _Replay:
    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline = pipeline
        self.causes: list[str] = []
        self._skipped = 0
        self._now_s = -math.inf

    def add(self, event: Any) -> None:
        if isinstance(event, Unreadable):
            self._skip(event.cause)
        elif isinstance(event, Pose):
            self._add_pose(event)
        else:
            self.pipeline.add(
                event, max(self._now_s, event.picture.stamp_s) if isinstance(event, Shot) else self._now_s
            )

    def close(self, source: str, notes: list[str]) -> dict[str, Any]:
        picker = self.pipeline.picker
        if self._skipped:
            notes.append(f"Skipped {self._skipped} unreadable: {'; '.join(self.causes)}")
        if self.pipeline.poses.latest is None:
            notes.append(
                "No odometry: "
                + (
                    "film cannot be mapped; set replay.speed_m_s to assume a straight drive."
                    if picker
                    else "the lane is not carried through gaps."
                )
            )
        if picker:
            picker.close()
            notes.append("No tool ran: a scrap's state is what the planner would have done.")
            if picker.unplaced and self.pipeline.poses.latest:
                notes.append(f"{picker.unplaced} down pictures had no odometry at their time and are not on the map.")
        return self.pipeline.close(source, notes, {"skipped": self._skipped})

    def _add_pose(self, pose: Pose) -> None:
        """Odometry is the replay's clock: the planner ticks up to each message, and skips a long silence."""
        try:
            self.pipeline.add(pose, pose.stamp_s)
        except InputError as error:
            self._skip(str(error))
            return
        if abs(pose.stamp_s - self._now_s) > 1:
            self._now_s = pose.stamp_s
        while self._now_s + TICK_S <= pose.stamp_s + 1e-6:
            self._now_s += TICK_S
            self.pipeline.tick(self._now_s, permitted=True)

    def _skip(self, cause: str) -> None:
        self._skipped += 1
        self.causes = list(dict.fromkeys([*self.causes, cause]))[:_MOST_CAUSES]
