"""Set-ups that cannot be right: the doctor names them, and replay refuses them or puts them right."""

import json
import math
from functools import cache

import numpy as np
import pytest

from fieldbot_core.camera import mount_matrix
from fieldbot_core.poses import Pose
from fieldbot_core.settings import Mount
from fieldbot_machine.ros import outgoing
from fieldbot_sim.field import Layout
from fieldbot_sim.looks import random_look
from fieldbot_sim.renderer import Renderer
from fieldbot_tools.recordings.bag_writer import BagWriter
from fieldbot_tools.recordings.opening import open_recording

from support import FRONT, SPACING_M, VEHICLE, as_options, field_picture, settings

BODY_FROM_OPTICAL = mount_matrix(Mount(height_m=1, pitch_deg=0)) * (1, 1, 1, 0) + np.diag([0, 0, 0, 1])


@cache
def pictures():
    """The ground moves in them as odometry says."""
    look = random_look(np.random.default_rng([0, 2]), "seedlings", SPACING_M)
    renderer = Renderer(FRONT, Layout(SPACING_M), look, seed=0)
    return [renderer.render(Pose(0, 1 + step / 10, 2 * SPACING_M)) for step in range(10)]


def write_drive(path, mount=FRONT.base_from_optical, frame="eye", odometry_hz=20, child="base_link", sensor=None):
    """A second at 1 m/s along x. `sensor` is the pose in `base_link` of the frame that odometry describes."""
    bag, links = BagWriter(path), [outgoing.transform(0, "base_link", frame, mount)]
    if sensor:
        cos, sin = math.cos(sensor.yaw_rad), math.sin(sensor.yaw_rad)
        matrix = np.array([[cos, -sin, 0, sensor.x_m], [sin, cos, 0, sensor.y_m], [0, 0, 1, 0], [0, 0, 0, 1]])
        links.append(outgoing.transform(0, "base_link", child, matrix))
    bag.write("tf_static", 5, {"transforms": links})
    own = sensor or Pose(0)
    for tick in range(20):
        now_s = 5 + tick / 20
        if tick % (20 // odometry_hz) == 0:
            message = outgoing.odometry(Pose(now_s, tick / 20 + own.x_m, own.y_m, own.yaw_rad), "odom", child)
            message["twist"] = {"twist": {"linear": {"x": math.cos(own.yaw_rad), "y": -math.sin(own.yaw_rad)}}}
            bag.write("odom", now_s, message)
        if tick % 2 == 0:
            pixels = pictures()[tick // 2]
            bag.write("front/camera_info", now_s, outgoing.camera_info(outgoing.header(now_s, frame), FRONT.lens))
            bag.write("front/image_raw", now_s, outgoing.image(outgoing.header(now_s, frame), pixels))
    bag.close()
    return path


def errors(fieldbot, bag, changes=VEHICLE, status=1, profile="tractor"):
    options = ["--profile", profile, "--json", *as_options({"people.enabled": False} | changes)]
    findings = json.loads(fieldbot("doctor", bag, *options, status=status))
    return " ".join(f"{each['subject']}: {each['text']}" for each in findings if each["level"] == "error")


def test_a_sound_recording_passes(fieldbot, tmp_path):
    assert errors(fieldbot, write_drive(tmp_path / "bag"), status=0) == ""


def test_a_cameras_body_frame_is_named_and_not_believed(fieldbot, tmp_path):
    bag = write_drive(tmp_path / "bag", FRONT.base_from_optical @ BODY_FROM_OPTICAL.T, "usb_cam")
    assert "'usb_cam', which is not optical" in errors(fieldbot, bag)
    assert "'usb_cam', which is not optical" in fieldbot("replay", bag, "--out", tmp_path / "out", status=2)


def test_odometry_of_another_frame_is_transformed_to_the_base(tmp_path):
    bag = write_drive(tmp_path / "bag", child="imu", sensor=Pose(0, 1.2, 0.3, math.radians(5)))
    last = [event for event in open_recording(bag, None, settings()).events() if isinstance(event, Pose)][-1]
    assert (last.x_m, last.y_m, last.yaw_rad, last.speed_m_s) == pytest.approx((0.95, 0, 0, 1), abs=1e-6)


def test_odometry_of_an_unknown_frame_is_refused(fieldbot, tmp_path):
    bag = write_drive(tmp_path / "bag", child="imu")
    assert "odometry is of the frame 'imu'" in errors(fieldbot, bag)
    assert "odometry is of the frame 'imu'" in fieldbot("replay", bag, "--out", tmp_path / "out", status=2)


def test_the_doctor_refuses_slow_odometry_a_missing_gnss_topic_and_an_unmeasured_machine(fieldbot, tmp_path):
    bag = write_drive(tmp_path / "bag", odometry_hz=10)
    found = errors(fieldbot, bag, {"gnss.topic": "/gps/fix"}, profile="film_recovery")
    for words in ("/odom: 10.0 Hz", "no fix arrives on /gps/fix", "vehicle: the gate will not engage"):
        assert words in found


def test_a_realsense_viewer_bag_keeps_its_calibration_under_info(tmp_path):
    bag, header = BagWriter(tmp_path / "bag"), outgoing.header(5, "eye")
    info = outgoing.camera_info(header, FRONT.lens) | {"distortion_model": "Inverse Brown Conrady"}
    bag.write("device_0/sensor_1/Color_0/info/camera_info", 5, info)
    bag.write(
        "device_0/sensor_1/Color_0/image/data", 5, outgoing.image(header, field_picture()), "sensor_msgs/msg/Image"
    )
    bag.close()
    lens = open_recording(tmp_path / "bag", None, settings()).rigs["front"].lens(FRONT.lens.size)
    assert lens.fx == FRONT.lens.fx
