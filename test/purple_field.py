"""A simulated field unlike any that `road` has seen, and a person who drives it.

`python test/purple_field.py OUT` writes the bags `north` and `south`, and `third`: true masks of another drive.
"""

import math
import sys
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from fieldbot_core.config import save_settings
from fieldbot_core.pictures import write_picture
from fieldbot_core.poses import Pose
from fieldbot_core.values import Drive
from fieldbot_learn.datasets import ROAD, UNKNOWN
from fieldbot_learn.generated.road_pictures import ROAD_SHARE
from fieldbot_machine.ros import outgoing
from fieldbot_sim.field import Layout
from fieldbot_sim.flaws import Flaws
from fieldbot_sim.looks import colour, random_look
from fieldbot_sim.renderer import Renderer
from fieldbot_sim.scenarios import simulated_camera, simulated_settings
from fieldbot_sim.vehicle import Vehicle
from fieldbot_tools.recordings.bag_writer import BagWriter

from support import SPACING_M, settings

SETTINGS = simulated_settings(settings())
CAMERA = simulated_camera("front", SETTINGS.front)
STRAIGHT = Layout(SPACING_M)


def purple_look(seed=0):
    """Small dark purple plants, among green weeds that are larger than they are."""
    look = random_look(np.random.default_rng([seed, 2]), "seedlings", SPACING_M)
    plants = {"leaf_bgr": colour(320, 0.5, 0.35), "height_m": 0.06, "radius_m": 0.04, "leaf_m": 0.025}
    return replace(look, **plants, weeds_per_m2=12.0, strip_gain=1.0)


def by_hand(renderer, road, length_m, layout=STRAIGHT, weave_m=0.06, every=20):
    """Gives the true pose, the odometry, and at every so many steps a picture.

    The driver weaves and keeps 2 cm to the left. The cameras shake, the wheels slip and the odometry drifts.
    """
    chosen = settings({"sim.seed": int(road)})
    vehicle, flaws = Vehicle(Pose(100, 0, road * SPACING_M), chosen), Flaws(CAMERA, chosen.sim)
    step = 0
    while (pose := vehicle.pose).x_m < length_m:
        x_m = pose.x_m + 2.5
        wander_m = 0.02 + weave_m * (math.sin(x_m / 1.7 + road) + 0.6 * math.sin(x_m / 4.3 + 2 * road))
        ahead, left = pose.to_base(np.array([x_m, road * SPACING_M + layout.centre_y(x_m) + wander_m]))
        yield pose, vehicle.odometry, None if step % every else flaws(renderer.render(pose), pose)
        vehicle.step(Drive(pose.stamp_s, 1.0, 2 * left / (ahead**2 + left**2)), 0.02)
        step += 1


def write_bag(path, steps):
    bag = BagWriter(path)
    for pose, odometry, pixels in steps:
        bag.write("odom", pose.stamp_s, outgoing.odometry(odometry, "odom", "base_link"))
        if pixels is not None:
            header, jpeg = outgoing.header(pose.stamp_s, "front"), cv2.imencode(".jpg", pixels)[1].ravel()
            bag.write("front/camera_info", pose.stamp_s, outgoing.camera_info(header, CAMERA.lens))
            bag.write("front/image_raw/compressed", pose.stamp_s, {"header": header, "format": "jpeg", "data": jpeg})
    bag.close()
    return path


def true_labels(renderer, pose, layout=STRAIGHT):
    """As for the rendered training pictures: rows too fine to see are unknown."""
    world = renderer.ground_points(pose)
    across, planted = layout.across(world), renderer.is_ground & layout.planted(world)
    mask = np.where(planted & (np.abs(across - np.round(across)) < ROAD_SHARE / 2), ROAD, 0).astype(np.uint8)
    mask[planted & (np.hypot(*np.gradient(across)) * CAMERA.lens.width > 45)] = UNKNOWN
    return mask


def write_field(out, seed=0):
    renderer = Renderer(CAMERA, STRAIGHT, purple_look(seed), seed)
    out.mkdir(parents=True)
    save_settings(SETTINGS, out / "machine.yaml", only_given=True)
    for name, road in {"north": 2, "south": 13}.items():
        write_bag(out / name, by_hand(renderer, road, 40))
    third = (step for step in by_hand(renderer, 27, 40, weave_m=0.15, every=40) if step[2] is not None)
    for index, (pose, _, pixels) in enumerate(third):
        write_picture(out / f"third/images/{index:03d}.jpg", pixels)
        write_picture(out / f"third/masks/{index:03d}.png", true_labels(renderer, pose))


if __name__ == "__main__":
    write_field(Path(sys.argv[1]), *map(int, sys.argv[2:]))
