"""A profile at a desk: sensor readings go to a runner, and what the stages make of them to a run's folder."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import Any

from fieldbot_core.causes import Reason
from fieldbot_core.config import changed
from fieldbot_core.jobs import DRIVING, Job, cameras_of
from fieldbot_core.lens import Lens
from fieldbot_core.poses import Pose
from fieldbot_core.position import MapLink, Tilt
from fieldbot_core.rig import Rig
from fieldbot_core.settings import Settings
from fieldbot_core.values import Fix, Floats, Frame, Picture
from fieldbot_machine import topics
from fieldbot_machine.drivers.wiring import without_drivers
from fieldbot_machine.graph import Surroundings, Wiring
from fieldbot_machine.profiles import check_topic_names, profile_graph
from fieldbot_machine.runner import LocalRunner, Runner
from fieldbot_machine.values import Capture
from fieldbot_perception.backends.choice import Opener, open_backend
from fieldbot_tools.reports.recorder import Recorder, optical_frame

Start = Callable[[Sequence[Wiring], Surroundings], Runner]
Reading = Frame | Pose | Fix | Tilt | MapLink | Reason
"""A reason stands for a message that could not be read."""
_PLACING = {each.carries: each for each in (topics.FIX, topics.IMU, topics.MAP_LINK)}


def desk_settings(settings: Settings) -> Settings:
    """Every topic has its usual name, no driver runs, and nobody holds an emergency stop."""
    for name in ("front", "down", *settings.cameras):
        settings = changed(settings, name, topic=None)
    if settings.replay.speed_m_s is not None:  # An assumed speed cannot be checked against the pictures.
        settings = changed(settings, "view", motion=False)
    settings = changed(changed(settings, "gnss", topic=topics.FIX.name), "gate", estop_heartbeat=False)
    return without_drivers(settings).model_copy(update={"topics": {}})


class Run:
    def __init__(
        self,
        profile: str,
        jobs: Sequence[Job],
        settings: Settings,
        rigs: dict[str, Rig],
        folder: Path,
        start: Start = LocalRunner,
        brief: bool = False,
        opener: Opener = open_backend,
    ) -> None:
        """A `brief` run writes only its tables."""
        check_topic_names(settings)
        self._jobs, self._rigs, self._drives = jobs, {name: rigs[name] for name in cameras_of(jobs)}, profile in DRIVING
        around = Surroundings(desk_settings(settings), mounts_of(rigs), opener, folder=folder)
        graph = profile_graph(profile, around.settings, jobs)
        with ThreadPoolExecutor(1) as thread:
            if not brief:  # The report's libraries load while the models do.
                thread.submit(import_module, "fieldbot_tools.reports.page")
            self.runner = start(graph, around)
        self.recorder = Recorder(self.runner, graph, jobs, settings, folder, brief)

    def reads(self, camera: str) -> bool:
        return camera in self._rigs

    def expect(self, thread: Executor, now_s: float, camera: str, stamp_s: float, read: Callable[[], Picture]) -> None:
        """A picture will be played at that time, so its detectors may start. Real nodes cannot.

        The road model stays with the caller, who would otherwise only wait.
        """
        capture = Capture(stamp_s, optical_frame(camera), read)
        for job in self._jobs:
            if job.kind != "road" and isinstance(self.runner, LocalRunner):
                self.runner.expect(job.node, topics.pictures(camera), capture, now_s, thread)

    def play(self, now_s: float, readings: Iterable[Reading]) -> None:
        self.runner.advance(now_s)
        for reading in readings:
            if isinstance(reading, Frame):
                self._send_frame(reading)
            elif isinstance(reading, Pose):
                self.runner.send(topics.ODOM, reading)
                self.recorder.add_pose(reading)
            else:
                self.runner.send(_PLACING.get(type(reading)) or topics.fault(self._jobs[0]), reading)
        self.runner.settle()
        self.recorder.flush()

    def engage_if_ready(self) -> None:
        if self.recorder.gate and self.recorder.gate.is_ready:
            self.runner.engage()

    def close(self) -> dict[str, dict[str, Any]]:
        """Returns each stage's last report."""
        if self.recorder.gate:
            self.recorder.gate.close()
        return self.runner.close()

    def _send_frame(self, frame: Frame) -> None:
        rig = self._rigs[frame.camera]
        self.recorder.add_frame(frame, rig.camera(frame.picture.size) if self._drives else None)
        send_frame(self.runner, frame, rig)


def mounts_of(rigs: Mapping[str, Rig]) -> Callable[[str], Floats]:
    """`Surroundings.base_from` for the frames that `send_frame` names."""
    by_frame = {optical_frame(name): rig for name, rig in rigs.items()}
    return lambda frame: by_frame[frame].mount()


def send_frame(runner: Runner, frame: Frame, rig: Rig) -> None:
    if isinstance(rig.reported_lens, Lens):
        runner.send(topics.camera_info(frame.camera), rig.reported_lens)
    capture = Capture(frame.picture.stamp_s, optical_frame(frame.camera), lambda: frame.picture)
    runner.send(topics.pictures(frame.camera), capture)
