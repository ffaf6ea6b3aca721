"""Runs a recording through a profile. Nothing that the gate sends leaves the run, so it cannot reach an actuator."""

import math
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from fieldbot_core.errors import InputError
from fieldbot_core.poses import Pose, PoseHistory
from fieldbot_core.settings import Settings
from fieldbot_core.stamps import STRAGGLER_S, is_straggler
from fieldbot_core.values import Frame
from fieldbot_machine.runner import LocalRunner
from fieldbot_machine.stages.position import TROUBLES
from fieldbot_nav.safety.gate import PICKUP
from fieldbot_perception.backends.choice import Opener, open_backend
from fieldbot_tools.recordings.events import Event, Recording, Unreadable
from fieldbot_tools.recordings.opening import open_recording, replayed_events, replayed_jobs
from fieldbot_tools.reports.folder import new_results
from fieldbot_tools.reports.recorder import has_summary, run_files
from fieldbot_tools.runs import Reading, Run, Start
from fieldbot_tools.threads import read_ahead

DEFAULT_PROFILE = "film_recovery"
"""It has every job of driving, and a replay leaves out those whose camera was not recorded."""
_MOST_CAUSES = 3
_PICTURES_AHEAD, _MOST_BETWEEN_PICTURES = 4, 200
Progress = Callable[[float, float | None], None]
"""Takes how much is done, and of how much if that is known."""


def replay(
    source: Path,
    out: Path,
    settings: Settings,
    profile: str | None = None,
    overwrite: bool = False,
    config: Path | None = None,
    on_progress: Progress = lambda *_: None,
    start: Start = LocalRunner,
    draft: Path | None = None,
) -> dict[str, Any]:
    """Returns the summary. If it ends part of the way, what was done by then is written first."""
    recording, name = open_recording(source, profile, settings), source.absolute().name
    files = run_files(replayed_jobs(recording, profile, settings))
    with new_results(out, overwrite, files, [source, *filter(None, [config])], draft, has_summary) as folder:
        playing = Replay(recording, profile, settings, folder, start)
        try:
            playing.play_all(
                replayed_events(recording, settings.replay.speed_m_s),
                lambda: on_progress(playing.pictures, recording.frames or None),
            )
        except (InputError, KeyboardInterrupt) as error:
            if playing.pictures:
                playing.close(name, [*recording.notes, f"Ended early: {str(error) or 'interrupted'}"])
            raise
        if not playing.pictures:
            raise InputError(f"no picture of {name} could be read: {'; '.join(playing.causes) or 'it is empty'}")
        return playing.close(name, [*recording.notes])


class _Step(NamedTuple):
    now_s: float
    reading: Reading


class Replay:
    """The clock is the newest stamp. The gate is engaged as soon as it allows, and again after each stop."""

    def __init__(
        self,
        recording: Recording,
        profile: str | None,
        settings: Settings,
        folder: Path,
        start: Start = LocalRunner,
        brief: bool = False,
        opener: Opener = open_backend,
    ) -> None:
        jobs = replayed_jobs(recording, profile, settings)
        rigs = {name: rig.with_settings(settings.camera(name)) for name, rig in recording.rigs.items()}
        self._run = Run(profile or DEFAULT_PROFILE, jobs, settings, rigs, folder, start, brief, opener)
        self._poses, self._now_s = PoseHistory(), -math.inf
        self._stamps_s: dict[str | None, float] = {}
        """The newest of each camera, and under None of odometry."""
        self.causes: list[str] = []
        self.pictures = self._skipped = 0

    def play(self, event: Event) -> None:
        if step := self._timed(event):
            self._play(step)

    def play_all(self, events: Iterable[Event], on_progress: Callable[[], None]) -> None:
        """With the same result, while other threads decode the next pictures and run the detectors on them."""
        with ThreadPoolExecutor(1) as thread, read_ahead(self._prepared(events, thread), _PICTURES_AHEAD) as batches:
            for batch in batches:
                for step in batch:
                    self._play(step)
                on_progress()

    def close(self, source: str, notes: list[str]) -> dict[str, Any]:
        reports = self._run.close()
        if self._skipped:
            notes.append(f"Skipped {self._skipped} unusable: {'; '.join(self.causes)}")
        if self._run.recorder.gate:
            notes += self._limits(reports.get(PICKUP))
        notes += [f"At times {report[TROUBLES]}." for report in reports.values() if TROUBLES in report]
        return self._run.recorder.close(source, notes, {"skipped": self._skipped})

    def _play(self, step: _Step) -> None:
        self._run.play(step.now_s, [step.reading])
        if isinstance(step.reading, Frame | Pose):
            self._run.engage_if_ready()
        self.pictures += isinstance(step.reading, Frame)

    def _prepared(self, events: Iterable[Event], thread: Executor) -> Generator[list[_Step], None, None]:
        """Up to each picture."""
        batch = []
        for step in filter(None, map(self._timed, events)):
            batch.append(step)
            if isinstance(step.reading, Frame):
                self._expect(thread, step.now_s, step.reading)
            if isinstance(step.reading, Frame) or len(batch) == _MOST_BETWEEN_PICTURES:
                yield batch
                batch = []
        yield batch

    def _expect(self, thread: Executor, now_s: float, frame: Frame) -> None:
        self._run.expect(thread, now_s, frame.camera, frame.picture.stamp_s, lambda: frame.picture)

    def _timed(self, event: Event) -> _Step | None:
        """None for what is left out. It asks nothing of the stages, so it may run ahead of them."""
        if isinstance(event, Frame):
            if not self._run.reads(event.camera):
                return None
            if is_straggler(event.picture.stamp_s, self._stamps_s.get(event.camera)):
                self._skip(f"a {event.camera} picture is repeated or out of order")
                return None
            self._move_clock(event.camera, event.picture.stamp_s)
        elif isinstance(event, Pose):
            try:
                self._poses.add(event)
            except InputError as error:
                self._skip(str(error))
            self._move_clock(None, event.stamp_s)
        elif isinstance(event, Unreadable):
            self._skip(event.cause)
        reading = InputError(event.cause).reason("the recording") if isinstance(event, Unreadable) else event
        return _Step(self._now_s, reading) if self._stamps_s else None

    def _move_clock(self, stream: str | None, stamp_s: float) -> None:
        """It goes back only with a stream whose own stamps do, as when a bag loops."""
        jumped = stamp_s < self._stamps_s.get(stream, -math.inf) - STRAGGLER_S
        self._now_s, self._stamps_s[stream] = stamp_s if jumped else max(self._now_s, stamp_s), stamp_s

    def _skip(self, cause: str) -> None:
        self._skipped += 1
        self.causes = list(dict.fromkeys([*self.causes, cause]))[:_MOST_CAUSES]

    def _limits(self, pickup: dict[str, Any] | None) -> Iterator[str]:
        if self._poses.latest is None:
            lost = "film cannot be mapped" if pickup else "the lane is not carried through gaps"
            yield f"No odometry: the gate does not engage, and {lost}. Set replay.speed_m_s to assume a straight drive."
        if pickup:
            yield "No tool ran: a scrap's state is what the planner would have done."
            if (unplaced := pickup["pictures without odometry"]) and self._poses.latest:
                yield f"{unplaced} down pictures had no odometry at their time and are not on the map."
