"""The closed loop in one process: the same seed gives the same result."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2

from fieldbot_core.rig import Rig
from fieldbot_core.ros import outgoing
from fieldbot_core.settings import Settings
from fieldbot_nav.safety.gate import NAVIGATION, PICKUP, SafetyGate
from fieldbot_nav.safety.tool_gate import ToolGate
from fieldbot_tools.pipeline import Pipeline
from fieldbot_tools.recordings.bag_writer import BagWriter
from fieldbot_tools.recordings.events import Shot
from fieldbot_tools.sim.world import World


def simulate(
    settings: Settings, folder: Path, record: bool = False, on_step: Callable[[float], None] = lambda _: None
) -> dict[str, Any]:
    """`settings` come from `simulated_settings`. The operator engages once, as soon as the gate allows it."""
    world = World(settings)
    rigs = {name: Rig(name, getattr(settings, name)) for name in world.cameras}
    for name, rig in rigs.items():
        rig.reported_lens = world.cameras[name].lens
    pipeline = Pipeline(settings, rigs, folder)
    gate = SafetyGate(settings, [NAVIGATION if name == "front" else PICKUP for name in rigs])
    tool_gate = ToolGate(settings, gate)
    sensors = BagWriter(folder / "sensors") if record else None
    started = False
    while not world.over:
        shots, now_s = world.step(), world.now_s
        pipeline.add(world.odometry(), now_s)
        for shot in shots:
            pipeline.add(shot, now_s)
        if sensors:
            _record(sensors, world, shots, settings)
        wishes = pipeline.tick(now_s, gate.engaged)
        was_engaged = gate.engaged
        for source, request in pipeline.requests.items():
            gate.request(source, request)
        started = started or gate.engage(now_s) is None
        for command in [passed for wish in wishes for passed in tool_gate.request(wish, now_s)] + tool_gate.idle(now_s):
            world.use_tool(command)
        world.command = gate.command(now_s)
        if was_engaged and gate.stop_reason:
            world.note_stop(gate.stop_reason)
        on_step(world.distance_m)
    if not started:
        world.note_stop(f"never set off: {gate.obstacle(world.now_s)}")
    if sensors:
        sensors.close()
    if pipeline.picker:
        pipeline.picker.close()
    return pipeline.close(
        *world.describe(), world.score(folder, pipeline.picker.store.path if pipeline.picker else None)
    )


def _record(bag: BagWriter, world: World, shots: list[Shot], settings: Settings) -> None:
    bag.write("odom", world.now_s, outgoing.odometry(world.odometry(), settings.frames.odom, settings.frames.base))
    for shot in shots:
        header = outgoing.header(shot.picture.stamp_s, shot.camera)
        jpeg = cv2.imencode(".jpg", shot.picture.pixels, [cv2.IMWRITE_JPEG_QUALITY, 92])[1].ravel()
        bag.write(
            f"{shot.camera}/camera_info", world.now_s, outgoing.camera_info(header, world.cameras[shot.camera].lens)
        )
        bag.write(
            f"{shot.camera}/image_raw/compressed", world.now_s, {"header": header, "format": "jpeg", "data": jpeg}
        )
