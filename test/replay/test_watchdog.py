"""The default watchdog, timed on the simulator's clock with the real stages and cameras at 30 Hz."""

import math
from dataclasses import replace

import numpy as np
import pytest

from fieldbot_core.causes import Cause
from fieldbot_core.jobs import profile_jobs
from fieldbot_core.poses import Pose
from fieldbot_core.rig import Rig
from fieldbot_core.values import Frame, Picture, Valves
from fieldbot_machine import topics
from fieldbot_sim.scenarios import simulated_settings
from fieldbot_tools.bench.scene import view
from fieldbot_tools.runs import Run

from support import settings

SETTINGS = simulated_settings(settings())
TICK_S, START_S = 1 / 120, 1000.0


@pytest.fixture(scope="module")
def views():
    near = view("front", SETTINGS, person_m=SETTINGS.vehicle.front_m + 2)
    return {name: view(name, SETTINGS) for name in ("front", "down")} | {"person": near}


def pictures(camera, change):
    """`change` takes a picture and the views, and gives another picture or None."""

    def fault(reading, views):
        if not isinstance(reading, Frame) or reading.camera != camera:
            return reading
        return (picture := change(reading.picture, views)) and replace(reading, picture=picture)

    return fault


def odometry(change):
    return lambda reading, _: change(reading) if isinstance(reading, Pose) else reading


def filled(brightness):
    return lambda picture, _: replace(picture, pixels=np.full_like(picture.pixels, brightness))


def stamped(change):
    return pictures("front", lambda picture, _: replace(picture, stamp_s=change(picture.stamp_s)))


def showing(name):
    return pictures("front", lambda picture, views: replace(picture, pixels=views[name][0]))


FAULTS = {
    "front camera silent": (pictures("front", lambda *_: None), Cause.SILENT),
    "down camera silent": (pictures("down", lambda *_: None), Cause.SILENT),
    "camera frozen": (showing("front"), Cause.CAMERA_FROZEN),
    "camera black": (pictures("front", filled(0)), Cause.CAMERA_BLACK),
    "camera blinded": (pictures("down", filled(255)), Cause.CAMERA_BLINDED),
    "stamps zero": (stamped(lambda _: 0.0), Cause.STAMPS_ZERO),
    "stamps stand still": (stamped(lambda _: START_S), Cause.SILENT),
    "stamps in the future": (stamped(lambda stamp_s: stamp_s + 5), Cause.STAMPS_AHEAD),
    "odometry silent": (odometry(lambda _: None), Cause.NO_ODOMETRY),
    "odometry jumps": (odometry(lambda pose: replace(pose, y_m=3)), Cause.ODOMETRY_JUMPED),
    "odometry NaN": (odometry(lambda pose: replace(pose, x_m=math.nan)), Cause.BAD_INPUT),
    "a person": (showing("person"), Cause.OBSTACLE),
}


def readings(tick, views):
    now_s = START_S + tick * TICK_S
    if tick % 3 == 0:
        yield Pose(now_s)
    for name in ("front", "down") if tick % 4 == 0 else ():
        pixels = views[name][0].copy()
        pixels[0, 0] = tick
        yield Frame(name, Picture(now_s, pixels))


@pytest.mark.parametrize("name", FAULTS)
def test_wheels_and_tool_get_zero_within_300_ms(name, views, tmp_path):
    rigs = {camera: Rig(camera, SETTINGS.camera(camera)) for camera in ("front", "down")}
    for camera, rig in rigs.items():
        rig.reported_lens = views[camera][1]
    run = Run("film_recovery", profile_jobs("film_recovery", SETTINGS), SETTINGS, rigs, tmp_path, brief=True)
    drives, valves = [], []
    run.runner.listen(topics.CMD_VEL, drives.append)
    run.runner.listen(topics.Topic("pick/valves", Valves), valves.append)
    fault, cause = FAULTS[name]
    for tick in range(49):  # The fault begins just after a good picture and pose, which is the worst time.
        run.play(START_S + tick * TICK_S, readings(tick, views))
        run.engage_if_ready()
    assert drives[-1].speed_m_s > 0
    for tick in range(49, 49 + round(0.3 / TICK_S)):
        run.play(START_S + tick * TICK_S, filter(None, (fault(each, views) for each in readings(tick, views))))
    assert (drives[-1].speed_m_s, any(valves[-1].open)) == (0, False)
    assert run.recorder.gate.status.reason.cause is cause
    run.close()
