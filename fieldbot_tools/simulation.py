"""The closed loop of the simulated world and a profile. In one process, the same seed gives the same result."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext
from pathlib import Path
from typing import Any

import cv2

from fieldbot_core.config import changed, save_settings
from fieldbot_core.rig import Rig
from fieldbot_core.settings import Settings
from fieldbot_core.values import Fix, Frame, Pixels
from fieldbot_learn.datasets import read_box_set
from fieldbot_learn.generated.cutouts import film_cutouts
from fieldbot_machine import topics
from fieldbot_machine.ros import outgoing
from fieldbot_machine.runner import LocalRunner, Runner
from fieldbot_sim.scenarios import simulated_jobs, simulated_profile, simulated_settings
from fieldbot_sim.world import World
from fieldbot_tools.recordings.bag_writer import BagWriter
from fieldbot_tools.replay import Progress
from fieldbot_tools.reports.folder import new_results
from fieldbot_tools.reports.gate_log import GateLog
from fieldbot_tools.reports.recorder import has_summary, optical_frame, run_files
from fieldbot_tools.runs import Run, Start
from fieldbot_tools.threads import many_pictures

_MOST_STOPS = 10
_SENSORS, BOUNDARY = "sensors", "boundary.geojson"


def film_photos(settings: Settings) -> list[Pixels]:
    photos = settings.sim.film_photos
    return film_cutouts(read_box_set(Path(photos), ["film"], split="val")) if photos else []


def make_world(settings: Settings) -> World:
    return World(settings, film_photos(settings))


def simulated_files(settings: Settings, record: bool = False) -> list[str]:
    return [*run_files(simulated_jobs(settings)), "track.csv", "way.csv", BOUNDARY, *([_SENSORS] if record else [])]


def simulate(
    settings: Settings,
    out: Path,
    record: bool = False,
    overwrite: bool = False,
    config: Path | None = None,
    on_progress: Progress = lambda *_: None,
    start: Start = LocalRunner,
    draft: Path | None = None,
    brief: bool = False,
) -> dict[str, Any]:
    """Returns the summary. After a needless stop, the operator waits for a standstill and engages again."""
    settings = simulated_settings(settings)
    files = simulated_files(settings, record)
    with new_results(out, overwrite, files, [config] if config else [], draft, has_summary) as folder:
        world = make_world(settings)
        run = _start_run(world, with_boundary(settings, world, folder), folder, start, brief)
        if world.has_boundary:  # The folder is a draft, and moves.
            save_settings(changed(settings, "field", boundary=BOUNDARY), folder / "config.yaml")
        try:
            with closing(BagWriter(folder / _SENSORS)) if record else nullcontext() as sensors:
                _drive(world, run, sensors, settings, on_progress)
        except KeyboardInterrupt:
            if run.recorder.pictures:
                _finish(run, world, folder, ["Ended early: interrupted"])
            raise
        return _finish(run, world, folder, [])


def _drive(world: World, run: Run, sensors: BagWriter | None, settings: Settings, on_progress: Progress) -> None:
    """While a picture is on its way, a second thread finishes it and looks for people in it."""
    gate = run.recorder.gate
    assert gate
    with many_pictures(), ThreadPoolExecutor(1) as thread:
        while not world.over:
            frames = world.step(thread)
            for exposure in world.taken:
                run.expect(thread, *exposure)
            run.play(world.now_s, [world.odometry, *world.placings, *frames])
            if would_engage(world, gate):
                run.engage_if_ready()
            if gate.is_held:
                world.wait()
            if sensors:
                _record(sensors, world, frames, settings)
            on_progress(world.distance_m, world.length_m)


def with_boundary(settings: Settings, world: World, folder: Path) -> Settings:
    """The simulated field's own, in place of any real one. Without GNSS, it has none."""
    if world.has_boundary:
        world.write_boundary(folder / BOUNDARY)
    return changed(settings, "field", boundary=str(folder / BOUNDARY) if world.has_boundary else None)


def connect(world: World, runner: Runner, gate: GateLog) -> None:
    runner.listen(topics.CMD_VEL, lambda drive: setattr(world, "command", drive))
    runner.listen(topics.GUIDANCE, lambda guidance: world.add_lane(guidance.stamp_s, guidance.lane))
    runner.listen(topics.PROGRESS, world.add_progress)
    for topic in topics.tool_commands("pick"):
        runner.listen(topic, world.use_tool)
    gate.judge = world.judge_stop


def would_engage(world: World, gate: GateLog) -> bool:
    is_due = not gate.stops or (not world.odometry.speed_m_s and len(gate.stops) < _MOST_STOPS)
    return is_due and not world.has_arrived


def _start_run(world: World, settings: Settings, folder: Path, start: Start, brief: bool) -> Run:
    rigs = {name: Rig(name, settings.camera(name)) for name in world.cameras}
    for name, rig in rigs.items():
        rig.reported_lens = world.cameras[name].lens
    run = Run(simulated_profile(settings), simulated_jobs(settings), settings, rigs, folder, start, brief)
    assert run.recorder.gate
    connect(world, run.runner, run.recorder.gate)
    return run


def _finish(run: Run, world: World, folder: Path, notes: list[str]) -> dict[str, Any]:
    gate = run.recorder.gate
    assert gate
    gate.count_refusal_as_stop()
    run.close()
    figures = world.score(folder, run.recorder.map_file)
    figures["needless_stops"] = sum(not stop["needed"] for stop in gate.stops)
    name, own_notes = world.describe()
    return run.recorder.close(name, own_notes + notes, figures)


def _record(bag: BagWriter, world: World, frames: list[Frame], settings: Settings) -> None:
    bag.write("odom", world.now_s, outgoing.odometry(world.odometry, settings.frames.odom, settings.frames.base))
    for each in world.placings:
        if isinstance(each, Fix):
            bag.write(topics.FIX.name, world.now_s, outgoing.fix(each))
        else:
            bag.write(topics.IMU.name, world.now_s, outgoing.imu(each, settings.frames.base))
    for frame in frames:
        name, header = frame.camera, outgoing.header(frame.picture.stamp_s, optical_frame(frame.camera))
        jpeg = cv2.imencode(".jpg", frame.picture.pixels, [cv2.IMWRITE_JPEG_QUALITY, 92])[1].ravel()
        bag.write(f"{name}/camera_info", world.now_s, outgoing.camera_info(header, world.cameras[name].lens))
        bag.write(f"{name}/image_raw/compressed", world.now_s, {"header": header, "format": "jpeg", "data": jpeg})
