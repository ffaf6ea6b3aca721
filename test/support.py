"""What several tests need."""

import csv
import os
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np
import pytest
from rosbags.rosbag2 import Reader, StoragePlugin, Writer

from fieldbot_core.camera import Camera, mount_matrix
from fieldbot_core.config import load_settings
from fieldbot_core.lens import Lens
from fieldbot_core.poses import Pose
from fieldbot_core.settings import Mount
from fieldbot_core.values import Mask
from fieldbot_learn.datasets import read_box_set
from fieldbot_learn.generated.film_pictures import film_picture
from fieldbot_sim.field import Layout
from fieldbot_sim.looks import random_look
from fieldbot_sim.materials import Materials
from fieldbot_sim.renderer import Renderer

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("FIELDBOT_DATA", ROOT.parent / "shared" / "data")).absolute()
SPACING_M = 0.76
FRONT = Camera(Lens.from_field_of_view((384, 216), 70), mount_matrix(Mount(x_m=1.8, height_m=1.7, pitch_deg=28)))
FRONT_MOUNT = {"front.mount.x_m": 1.8, "front.mount.height_m": 1.7, "front.mount.pitch_deg": 28.0}
DOWN = Camera(Lens.from_field_of_view((640, 480), 68), mount_matrix(Mount(x_m=0.9, height_m=1.0, pitch_deg=90)))
DOWN_MOUNT = {"down.mount.x_m": 0.9, "down.mount.height_m": 1.0, "down.mount.pitch_deg": 90.0}
VEHICLE = {"vehicle.front_m": 3.0, "vehicle.width_m": 2.0, "vehicle.braking_m_s2": 1.5}
QUICK_BRAKES = {"sim.braking_m_s2": 2.0, "sim.reaction_s": 0.0}
"""For tests that measure when the machine is told to stop, not how far it then rolls."""
PATIENT = {"gate.max_age_s": 2.0, "gate.max_silence_s": 2.0, "gate.min_rate_hz": 0.5}
"""So that a busy computer does not look like a silent camera."""
APART = {"nodes.share_process": False}
"""For tests that end one node and play its part."""
FAR_OFF_THE_LINE = {"sim.start_offset_m": 0.15, "sim.start_heading_deg": 5}
CLEAR_SITE = np.full((480, 640, 3), 120, np.uint8)

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="needs the real data sets; set FIELDBOT_DATA")


def needs_ros(package):
    """A package that only a ROS installation has. FIELDBOT_FULL_ROS=1 makes its absence a failure."""
    if find_spec(package) is None:
        report = pytest.fail if os.environ.get("FIELDBOT_FULL_ROS") == "1" else pytest.skip
        report(f"needs {package} from a ROS installation")


def settings(changes=None, config=None):
    return load_settings(config, VEHICLE | {"cab.enabled": False} | (changes or {}))


def as_options(changes):
    return [word for name, value in changes.items() for word in ("--set", f"{name}={value}")]


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def copy_bag(source, target, keeps):
    """`keeps` takes a message's topic and the seconds since the bag's start."""
    with Reader(source) as reader, Writer(target, version=8, storage_plugin=StoragePlugin.MCAP) as writer:
        copies = {
            each.id: writer.add_connection(each.topic, each.msgtype, msgdef=each.msgdef.data, rihs01=each.digest)
            for each in reader.connections
        }
        for connection, time_ns, raw in reader.messages():
            if keeps(connection.topic, (time_ns - reader.start_time) / 1e9):
                writer.write(copies[connection.id], time_ns, raw)


def true_mask(pose, layout=None, camera=FRONT):
    """What a perfect model would give from that pose in the field."""
    layout = layout or Layout(SPACING_M)
    shares = np.stack(np.meshgrid((np.arange(160) + 0.5) / 160, (np.arange(112) + 0.5) / 112), axis=-1)
    world = pose.to_odom(camera.to_ground(shares * camera.lens.size - 0.5))
    across = layout.across(world)
    covered = np.clip((0.3 - np.abs(across - np.round(across))) / np.abs(np.gradient(across, axis=1)) + 0.5, 0, 1)
    return Mask(pose.stamp_s, (np.nan_to_num(covered) * layout.planted(world) * 255).astype(np.uint8))


def littered_picture():
    """Generated soil from above with at least three scraps, and their boxes."""
    pictures = (film_picture(np.random.default_rng([7, seed]), Materials()) for seed in range(50))
    return next((pixels, boxes) for pixels, boxes in pictures if len(boxes) > 2)


def site_photo(what):
    """The first validation photo that shows just one of those, large, and nothing else to find."""
    folder = {"person": "coco_people_vehicles_yolo", "excavator": "excavators_voc"}[what]
    others = {"ignore": ["car", "bus", "truck", "bulldozer"]}
    samples = read_box_set(DATA / "site" / folder, [what], split="val", class_map=others)
    return cv2.resize(
        next(
            each
            for each in samples
            if each.class_ids.tolist() == [0] and np.ptp(each.corners[0, 1::2]) > each.height_px / 2
        ).read(),
        (640, 480),
    )


def appliance_photos(labels):
    """The first validation photo of each."""
    samples = read_box_set(DATA / "appliances/product_photos_yolo", labels, split="val")
    chosen = [next(each for each in samples if index in each.class_ids) for index in range(len(labels))]
    return [cv2.resize(sample.read(), (300, 300)) for sample in chosen]


def field_picture(y_m=0.0, crop="seedlings"):
    """From the front camera, `y_m` left of a road's centre."""
    look = random_look(np.random.default_rng([0, 2]), crop, SPACING_M)
    return Renderer(FRONT, Layout(SPACING_M), look, seed=0).render(Pose(0, 1.0, 2 * SPACING_M + y_m))
