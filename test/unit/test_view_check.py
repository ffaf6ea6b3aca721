"""The view check on drawn drives. The pictures are drawn once; the settings and the odometry are then made wrong."""

import math
from dataclasses import replace
from functools import cache, partial

import cv2
import numpy as np
import pytest

from fieldbot_core.causes import Cause, Reason
from fieldbot_core.explanations import explain
from fieldbot_core.flaw_settings import FlawSettings
from fieldbot_core.jobs import Job
from fieldbot_core.poses import Pose
from fieldbot_core.values import Drive, Picture
from fieldbot_core.view import Correction, View
from fieldbot_machine.graph import Surroundings
from fieldbot_machine.stages.view import ViewStage
from fieldbot_machine.values import Capture
from fieldbot_sim.field import Layout
from fieldbot_sim.flaws import Flaws
from fieldbot_sim.looks import random_look
from fieldbot_sim.renderer import Renderer
from fieldbot_sim.scenarios import simulated_camera, simulated_settings
from fieldbot_sim.veils import Veils

from support import SPACING_M, settings

SAMPLE = simulated_settings(settings())
MOUNTS = {f"{name}.mount.{key}": value for name in ("front", "down") for key, value in SAMPLE.camera(name).mount}
JOBS = {"front": Job.usual("people"), "down": Job.usual("film")}
NOISE = np.random.default_rng(0).normal(0, 1, (7, 360, 480, 1))


@cache
def path():
    """It stands for a second, speeds up to 2 m/s, and weaves a little."""
    poses = [Pose(10, 0, 2 * SPACING_M)]
    for step in range(230):
        speed = min(max(step / 50 - 1, 0), 2)
        yaw_rate = 0.04 * speed * math.cos(1.2 * poses[-1].x_m)
        poses.append(replace(poses[-1], speed_m_s=speed, yaw_rate_rad_s=yaw_rate).after(0.02))
    return poses


@cache
def drawn(name, crop):
    camera = simulated_camera(name, SAMPLE.camera(name))
    renderer = Renderer(camera, Layout(SPACING_M), random_look(np.random.default_rng(5), crop, SPACING_M), 5)
    flaws = Flaws(camera, SAMPLE.sim)
    return camera, [flaws(renderer.render(pose), pose) for pose in path()[::5]]


def watch(
    names, change=lambda pixels, pose: pixels, odometry=lambda pose: pose, early_s=0.0, crop="seedlings", **wrong
):
    """Returns the first fault with the true pose at that time, and each camera's last view."""
    mounts = {key: value + wrong.pop(key, 0) for key, value in MOUNTS.items()}
    stage, views = ViewStage([JOBS[name] for name in names], Surroundings(settings(mounts | wrong))), {}
    for step, pose in enumerate(path()):
        stage.add_pose(odometry(pose), pose.stamp_s)
        for name in names if step % 5 == 0 else ():
            camera, pictures = drawn(name, crop)
            stage.add_lens(name, camera.lens, 0)
            picture = partial(Picture, pose.stamp_s - early_s, change(pictures[step // 5], pose))
            for output in stage.add_picture(name, Capture(pose.stamp_s - early_s, "", picture), pose.stamp_s):
                views |= {name: output} if isinstance(output, View) else {}
                assert not isinstance(output, Drive) or len(views) == len(names)
                if isinstance(output, Reason):
                    return output, pose, views
    return None, pose, views


def veiled(name, from_s=0.0, sigma=1.5, **flaw):
    veils = Veils(FlawSettings(**flaw), drawn(name, "seedlings")[0].lens.size, 0)

    def change(pixels, pose):
        noise = sigma * NOISE[round(pose.stamp_s * 10) % 7, : pixels.shape[0], : pixels.shape[1]]
        return np.clip(veils(pixels) + noise, 0, 255).astype(np.uint8) if pose.stamp_s >= from_s else pixels

    return change


@pytest.mark.parametrize(("names", "crop"), [(["front", "down"], "seedlings"), (["front"], "canopy")])
def test_sound_cameras_are_confirmed_and_left_alone(names, crop):
    fault, _, views = watch(names, crop=crop)
    assert fault is None
    assert [(view.clear, view.deviations) for view in views.values()] == [(True, {})] * len(names)


@pytest.mark.parametrize("name", JOBS)
def test_the_machines_own_shadow_is_no_fault(name):
    assert watch([name], veiled(name, shadow_share=0.4, side="bottom"))[0] is None


@pytest.mark.parametrize("sigma", [1.5, 6])
@pytest.mark.parametrize("from_s", [0, 12.5])
@pytest.mark.parametrize("name", JOBS)
def test_a_covered_lens_is_noticed_within_a_second_standing_or_moving(name, from_s, sigma):
    fault, pose, views = watch([name], veiled(name, from_s, sigma, mud_share=1))
    assert (fault.cause, views[name].clear) == (Cause.CAMERA_COVERED, False)
    assert pose.stamp_s <= max(from_s, 10) + 0.7


@pytest.mark.parametrize("side", ["left", "right", "top", "bottom"])
@pytest.mark.parametrize("name", JOBS)
def test_mud_on_half_of_a_lens_is_found_and_placed(name, side):
    fault, pose, _ = watch([name], veiled(name, 12.0, mud_share=0.5, side=side))
    assert explain(fault) == f"the {name} camera is blind at the {side} of its picture; clean its lens"
    assert pose.x_m < 2.5


def test_a_sharp_leaf_on_the_lens_is_found_once_the_machine_moves():
    still = drawn("front", "canopy")[1][0]
    fault, pose, _ = watch(["front"], lambda pixels, _: np.hstack([still[:, :200], pixels[:, 200:]]))
    assert (fault.cause, 0 < pose.x_m < 2.5) == (Cause.CAMERA_DIRTY, True)


@pytest.mark.parametrize(
    ("flaw", "cause"), [({"glare_share": 0.4}, Cause.CAMERA_GLARE), ({"dust": 0.85}, Cause.CAMERA_DUST)]
)
def test_glare_and_dust_are_named(flaw, cause):
    assert watch(["front"], veiled("front", 12.0, **flaw))[0].cause is cause


@pytest.mark.parametrize(
    ("name", "how", "causes"),
    [
        ("front", {"change": lambda pixels, _: cv2.flip(pixels, 1)}, [Cause.CAMERA_MIRRORED]),
        ("down", {"change": lambda pixels, _: cv2.flip(pixels, 1)}, [Cause.CAMERA_MIRRORED]),
        ("down", {"change": lambda pixels, _: cv2.flip(pixels, -1)}, [Cause.GROUND_MOTION]),
        ("down", {"odometry": lambda pose: Pose(pose.stamp_s)}, [Cause.GROUND_MOTION]),
        ("down", {"down.mount.height_m": -0.25}, [Cause.GROUND_SPEED]),
        ("front", {"front.mount.roll_deg": -9}, [Cause.CAMERA_MOVED]),
        ("front", {"odometry": lambda pose: replace(pose, yaw_rad=pose.yaw_rad + 0.14)}, [Cause.CAMERA_MOVED]),
        ("front", {"front.mount.pitch_deg": -60}, [Cause.NO_GROUND]),
    ],
    ids=[
        "front mirrored",
        "down mirrored",
        "upside down",
        "stuck odometry",
        "height",
        "roll",
        "turned odometry",
        "sky",
    ],
)
def test_what_cannot_be_corrected_stops_it_within_two_metres(name, how, causes):
    fault, pose, _ = watch([name], **how)
    assert (fault.cause in causes, pose.x_m < 2) == (True, True)


@pytest.mark.parametrize(
    ("name", "key", "error"),
    [
        ("front", "roll_deg", 3),
        ("front", "pitch_deg", -2),
        ("front", "yaw_deg", 4),
        ("front", "height_m", 0.15),
        ("down", "pitch_deg", 3),
        ("down", "yaw_deg", -3),
        ("down", "height_m", 0.1),
        ("down", "height_m", -0.1),
    ],
)
def test_a_small_error_of_the_mount_is_corrected(name, key, error):
    fault, _, views = watch([name], **{f"{name}.mount.{key}": error})
    mount = SAMPLE.camera(name).mount
    believed = simulated_camera(
        name,
        SAMPLE.camera(name).model_copy(update={"mount": mount.model_copy(update={key: getattr(mount, key) + error})}),
    )
    left = views[name].correction.applied_to(believed).base_from_optical - drawn(name, "seedlings")[0].base_from_optical
    assert fault is None
    assert np.abs(left[:3, :3]).max() < math.radians(0.5)
    assert abs(left[2, 3]) < 0.015 * mount.height_m


@pytest.mark.parametrize("early_s", [0.1, 0.25, -0.06])
def test_early_or_late_stamps_show_as_the_machine_speeds_up(early_s):
    fault, _, views = watch(["down"], early_s=early_s)
    assert (fault, views["down"].correction.delay_s) == (None, pytest.approx(-early_s, abs=0.015))


def spinning(pose):
    return replace(pose, x_m=pose.x_m / 0.92, speed_m_s=pose.speed_m_s / 0.92)


def test_what_two_cameras_see_alike_is_slip_and_no_cameras_fault():
    _, _, views = watch(["front", "down"], odometry=spinning)
    assert (views["down"].slip.along, views["down"].correction) == (pytest.approx(0.08, abs=0.01), Correction())


def test_slip_never_makes_a_people_camera_place_people_further_off():
    assert watch(["front"], odometry=spinning)[2]["front"].correction.height_m == 0


def test_without_the_check_of_motion_it_still_finds_mud():
    rough = {"odometry": lambda pose: replace(pose, x_m=pose.x_m / 3), "view.motion": False}
    assert watch(["front"], **rough)[0] is None
    assert watch(["front"], veiled("front", 12.0, mud_share=0.5), **rough)[0].cause is Cause.CAMERA_DIRTY


@pytest.mark.parametrize(("roll_deg", "yaw_deg"), [(0, 0), (0.3, -1.5), (6, 0)], ids=["no tilt", "level", "slope"])
def test_the_machines_tilt_tells_a_slightly_turned_camera_from_sliding(roll_deg, yaw_deg):
    tilted = partial(replace, roll_rad=math.radians(roll_deg))
    views = watch(["front"], odometry=tilted, **{"front.mount.yaw_deg": 1.5})[2]
    assert views["front"].correction.yaw_deg == pytest.approx(yaw_deg, abs=0.4)


def test_a_camera_that_is_upside_down_stays_refused_at_a_standstill():
    camera, pictures = drawn("down", "seedlings")
    stage = ViewStage([JOBS["down"]], Surroundings(SAMPLE))
    stage.add_lens("down", camera.lens, 0)
    for step in range(45):
        pose = replace(path()[5 * min(step, 30)], stamp_s=10 + step / 10)
        stage.add_pose(pose if step < 30 else replace(pose, speed_m_s=0, yaw_rate_rad_s=0), 0)
        picture = partial(Picture, pose.stamp_s, cv2.flip(pictures[min(step, 30)], -1))
        *_, request = None, *stage.add_picture("down", Capture(pose.stamp_s, "", picture), 0)
    assert request.cause is Cause.GROUND_MOTION


def test_stamps_that_fall_to_zero_are_named_as_that():
    camera, pictures = drawn("down", "seedlings")
    stage = ViewStage([JOBS["down"]], Surroundings(SAMPLE))
    stage.add_lens("down", camera.lens, 0)
    for stamp_s in (10, 0):
        outputs = list(stage.add_picture("down", Capture(stamp_s, "", partial(Picture, stamp_s, pictures[0])), 10))
    assert outputs == [Reason(Cause.STAMPS_ZERO, "the down camera")]


def test_pictures_too_far_apart_to_compare_slow_the_machine_and_blame_no_camera():
    camera, pictures = drawn("down", "seedlings")
    stage, requests = ViewStage([JOBS["down"]], Surroundings(SAMPLE)), []
    stage.add_lens("down", camera.lens, 0)
    for step, pose in enumerate(path()):
        stage.add_pose(pose, 0)
        if step % (5 if step < 125 else 25) == 0:
            picture = partial(Picture, pose.stamp_s, pictures[step // 5])
            requests += list(stage.add_picture("down", Capture(pose.stamp_s, "", picture), 0))[-1:]
    assert all(isinstance(each, Drive) for each in requests)
    assert requests[-6].speed_m_s > 2 > requests[-1].speed_m_s
