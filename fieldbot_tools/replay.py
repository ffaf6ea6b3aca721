"""Runs a recording through the stages. Nothing here touches ROS, so it cannot reach an actuator."""

import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from fieldbot_core.errors import InputError
from fieldbot_core.poses import Pose
from fieldbot_core.rig import Rig
from fieldbot_core.settings import Settings
from fieldbot_core.stages import WATCHING
from fieldbot_core.values import Frame
from fieldbot_nav.pickup.tool import TICK_S
from fieldbot_tools.perceiving import Perception, Seen
from fieldbot_tools.pipeline import Pipeline
from fieldbot_tools.recordings.events import Event, Recording, Unreadable
from fieldbot_tools.recordings.opening import replayed_events, replayed_stages
from fieldbot_tools.reports.folder import RUN_FILES, clear_folder
from fieldbot_tools.reports.run_writer import RunWriter
from fieldbot_tools.watching import Watching

_MOST_CAUSES = 3


def replay(
    recording: Recording,
    source: str,
    profile: str | None,
    folder: Path,
    settings: Settings,
    on_shot: Callable[[], None] = lambda: None,
) -> dict[str, Any]:
    """Returns the summary. If it fails part of the way, what was done by then is written first."""
    run = None
    try:
        stages = replayed_stages(recording, profile, settings)
        perception = Perception(settings, stages)
        run = Replay(settings, recording.rigs, perception, RunWriter(folder, settings, stages, perception.classes))
        for event in replayed_events(recording, settings.replay.speed_m_s):
            run.add(event)
            if isinstance(event, Frame):
                on_shot()
        if not run.writer.counts:
            raise InputError(f"no picture of {source} could be read: {'; '.join(run.causes) or 'it is empty'}")
    except (InputError, KeyboardInterrupt) as error:
        if run and run.writer.counts:
            run.close(source, [*recording.notes, f"Ended early: {str(error) or 'interrupted'}"])
        else:
            clear_folder(folder, RUN_FILES)
        raise
    return run.close(source, [*recording.notes])


class Replay:
    def __init__(self, settings: Settings, rigs: dict[str, Rig], perception: Perception, writer: RunWriter) -> None:
        self._perception, self.writer = perception, writer
        watching = writer.stages in WATCHING.values()
        self._stages = Watching(settings, writer) if watching else Pipeline(settings, rigs, writer)
        self.causes: list[str] = []
        self._skipped = 0
        self._now_s = -math.inf

    def add(self, event: Event | Seen) -> None:
        if isinstance(event, Frame):
            if self._perception.reads(event.camera):
                late = Unreadable(f"a {event.camera} picture is repeated or out of order")
                self.add(self._perception.look(event) or late)
        elif isinstance(event, Unreadable):
            self._skip(event.cause)
        elif isinstance(self._stages, Watching):
            self._stages.add(event)
        elif isinstance(event, Pose):
            self._add_pose(self._stages, event)
        else:
            self._stages.add(event, max(self._now_s, event.picture.stamp_s) if isinstance(event, Seen) else self._now_s)

    def close(self, source: str, notes: list[str]) -> dict[str, Any]:
        if self._skipped:
            notes.append(f"Skipped {self._skipped} unusable: {'; '.join(self.causes)}")
        if isinstance(self._stages, Pipeline):
            notes += _finish(self._stages)
        return self._stages.close(source, notes, {"skipped": self._skipped})

    def _add_pose(self, pipeline: Pipeline, pose: Pose) -> None:
        """Odometry is the replay's clock: the planner ticks up to each message, and skips a long silence."""
        try:
            pipeline.add(pose, pose.stamp_s)
        except InputError as error:
            self._skip(str(error))
            return
        if abs(pose.stamp_s - self._now_s) > 1:
            self._now_s = pose.stamp_s
        while self._now_s + TICK_S <= pose.stamp_s + 1e-6:
            self._now_s += TICK_S
            pipeline.tick(self._now_s, permitted=True)

    def _skip(self, cause: str) -> None:
        self._skipped += 1
        self.causes = list(dict.fromkeys([*self.causes, cause]))[:_MOST_CAUSES]


def _finish(pipeline: Pipeline) -> Iterator[str]:
    picker, has_odometry = pipeline.picker, pipeline.poses.latest is not None
    if picker:
        picker.close()
        if not has_odometry:
            yield "No odometry: film cannot be mapped; set replay.speed_m_s to assume a straight drive."
        yield "No tool ran: a scrap's state is what the planner would have done."
        if picker.unplaced and has_odometry:
            yield f"{picker.unplaced} down pictures had no odometry at their time and are not on the map."
    elif not has_odometry:
        yield "No odometry: the lane is not carried through gaps."
