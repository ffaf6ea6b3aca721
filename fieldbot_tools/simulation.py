"""The closed loop in one process: the same seed gives the same result."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2

from fieldbot_core.rig import Rig
from fieldbot_core.settings import Settings
from fieldbot_core.values import Frame
from fieldbot_learn.datasets import read_box_set
from fieldbot_learn.generated.cutouts import film_cutouts
from fieldbot_machine.ros import outgoing
from fieldbot_nav.safety.gate import ODOMETRY, SOURCE_OF, SafetyGate
from fieldbot_nav.safety.tool_gate import ToolGate
from fieldbot_sim.world import World
from fieldbot_tools.perceiving import Perception
from fieldbot_tools.pipeline import Pipeline
from fieldbot_tools.recordings.bag_writer import BagWriter
from fieldbot_tools.reports.run_writer import RunWriter

_MOST_STOPS = 10


def make_world(settings: Settings) -> World:
    photos = settings.sim.film_photos
    return World(settings, film_cutouts(read_box_set(Path(photos), ["film"], split="val")) if photos else ())


def simulate(
    settings: Settings,
    folder: Path,
    record: bool = False,
    on_step: Callable[[float], None] = lambda _: None,
    brief: bool = False,
) -> dict[str, Any]:
    """`settings` come from `simulated_settings`. After a needless stop, the operator engages again."""
    world = make_world(settings)
    rigs = {name: Rig(name, getattr(settings, name)) for name in world.cameras}
    for name, rig in rigs.items():
        rig.reported_lens = world.cameras[name].lens
    gate = SafetyGate(settings, [*(SOURCE_OF[stage] for stage in world.stages), ODOMETRY])
    tool_gate, perception = ToolGate(settings, gate), Perception(settings, world.stages)
    pipeline = Pipeline(
        settings, rigs, RunWriter(folder, settings, world.stages, perception.classes, brief), gate.receive
    )
    sensors = BagWriter(folder / "sensors") if record else None
    starts = 0
    while not world.over:
        frames, now_s, was_engaged = world.step(), world.now_s, gate.engaged
        gate.emergency_stop(False, now_s)
        pipeline.add(world.odometry, now_s)
        for seen in filter(None, map(perception.look, frames)):
            if seen.fault:
                gate.alarm(seen.camera, seen.fault, now_s)
            pipeline.add(seen, now_s)
        if sensors:
            _record(sensors, world, frames, settings)
        wishes = pipeline.tick(now_s, gate.engaged)
        if not was_engaged and starts < _MOST_STOPS and not world.odometry.speed_m_s * starts and not world.has_arrived:
            starts += gate.engage(now_s) is None
        for command in [passed for wish in wishes for passed in tool_gate.request(wish, now_s)] + tool_gate.idle(now_s):
            world.use_tool(command)
        world.command = gate.command(now_s)
        if was_engaged and gate.stop_reason:
            world.note_stop(gate.stop_reason)
        on_step(world.distance_m)
    if not starts:
        world.note_stop(f"never set off: {gate.obstacle(world.now_s)}")
    if sensors:
        sensors.close()
    if pipeline.picker:
        pipeline.picker.close()
    return pipeline.close(
        *world.describe(), world.score(folder, pipeline.picker.store.path if pipeline.picker else None)
    )


def _record(bag: BagWriter, world: World, frames: list[Frame], settings: Settings) -> None:
    bag.write("odom", world.now_s, outgoing.odometry(world.odometry, settings.frames.odom, settings.frames.base))
    for frame in frames:
        header = outgoing.header(frame.picture.stamp_s, frame.camera)
        jpeg = cv2.imencode(".jpg", frame.picture.pixels, [cv2.IMWRITE_JPEG_QUALITY, 92])[1].ravel()
        bag.write(
            f"{frame.camera}/camera_info", world.now_s, outgoing.camera_info(header, world.cameras[frame.camera].lens)
        )
        bag.write(
            f"{frame.camera}/image_raw/compressed", world.now_s, {"header": header, "format": "jpeg", "data": jpeg}
        )
