"""Fixes, tilt and tf as ROS messages in a bag: through replay's reader, the position stage and the doctor."""

import json
import math
from types import SimpleNamespace

import numpy as np
import pytest
import shapely
from scipy.spatial.transform import Rotation

from fieldbot_core.poses import Pose
from fieldbot_core.position import MapLink, Tilt
from fieldbot_core.values import Fix
from fieldbot_machine import topics
from fieldbot_machine.graph import Surroundings
from fieldbot_machine.profiles import profile_graph
from fieldbot_machine.ros import incoming, outgoing
from fieldbot_machine.runner import LocalRunner
from fieldbot_machine.sharing import by_node
from fieldbot_sim import gnss
from fieldbot_tools.recordings.bag_writer import BagWriter
from fieldbot_tools.recordings.opening import open_recording
from fieldbot_tools.replay import Replay

from support import FRONT, VEHICLE, as_options, field_picture, settings

ROLL_RAD, HEIGHT_M = 0.1, 2.5
CONFIG = {"people.enabled": False, "gnss.height_m": HEIGHT_M, "replay.video": False}
IMU_MOUNT = Rotation.from_euler("xz", [180, 90], degrees=True)
"""Upside down and sideways."""


def write_drive(path, tilt="imu", tf=False, spoil=lambda message: message):
    """Four seconds at 1 m/s along the world's x, leaning to the right."""
    bag, mount = BagWriter(path), np.eye(4)
    mount[:3, :3] = IMU_MOUNT.as_matrix()
    links = [outgoing.transform(0, "base_link", *each) for each in (("eye", FRONT.base_from_optical), ("imu", mount))]
    bag.write("tf_static", 5, {"transforms": links})
    orientation = dict(zip("xyzw", (Rotation.from_euler("xz", [ROLL_RAD, 2]) * IMU_MOUNT).as_quat(), strict=True))
    for tick in range(80):
        pose = Pose(5 + tick / 20, tick / 20, speed_m_s=1, roll_rad=ROLL_RAD * (tilt == "odom"))
        now_s, head = pose.stamp_s, outgoing.header(pose.stamp_s, "eye")
        bag.write("odom", now_s, outgoing.odometry(pose, "odom", "base_link"))
        if tilt == "imu":
            bag.write("imu/data", now_s, {"header": outgoing.header(now_s, "imu"), "orientation": orientation})
        if tf:
            link = MapLink(now_s, Pose(0, 40, 7, math.radians(117)))
            bag.write("tf", now_s, outgoing.map_link(link, "map", "odom"))
            bag.write("tf", now_s, outgoing.pose_transform(pose, settings().frames))
        if tick % 4 == 0:
            longitude_deg, latitude_deg = gnss.to_globe(np.array([pose.x_m, -HEIGHT_M * math.sin(ROLL_RAD)]))
            bag.write("fix", now_s, spoil(outgoing.fix(Fix(now_s, latitude_deg, longitude_deg, 0.014))))
        if tick == 0:
            bag.write("front/camera_info", now_s, outgoing.camera_info(head, FRONT.lens))
            bag.write("front/image_raw", now_s, outgoing.image(head, field_picture()))
    bag.close()
    return path


def findings(fieldbot, bag, changes):
    options = as_options(VEHICLE | CONFIG | changes)
    found = json.loads(fieldbot("doctor", bag, "--profile", "tractor", "--json", *options, status=1))
    return " ".join(f"{each['level']} {each['subject']}: {each['text']}" for each in found)


@pytest.mark.parametrize(("tilt", "tf", "shared"), [("imu", False, False), ("odom", False, True), ("imu", True, True)])
def test_replay_places_the_machine(tmp_path, tilt, tf, shared):
    own, anchors, runners = settings(CONFIG), [], []

    def start(graph, around):
        runners.append(LocalRunner(by_node(graph) if shared else graph, around))
        runners[0].listen(topics.ANCHOR, anchors.append)
        return runners[0]

    recording = open_recording(write_drive(tmp_path / "bag", tilt, tf), "tractor", own)
    replay = Replay(recording, "tractor", own, tmp_path, start, brief=True)
    for event in recording.events():
        replay.play(event)
    points = np.array([[4.0, 0], [6, 1]])
    assert gnss.from_globe(anchors[-1].to_globe(points)) == pytest.approx(points, abs=0.01)
    assert anchors[-1].accuracy_m < 0.03
    assert runners[0].close()["navigation" if shared else "position"]["position from"] == ("tf" if tf else "fixes")


def test_the_position_needs_no_process_of_its_own_and_no_second_subscription():
    nodes = {each.name: each for each in by_node(profile_graph("film_recovery", settings()))}
    assert "position" not in nodes
    assert topics.ANCHOR in nodes["pickup"].outputs
    assert [each.topic for each in nodes["pickup"].inputs].count(topics.ODOM) == 1


def test_fixes_on_another_clock_are_reported():
    own = settings()
    runner = LocalRunner([each for each in profile_graph("tractor", own) if each.beside], Surroundings(own))
    runner.send(topics.FIX, Fix(1.7e9, 44, 86))
    runner.send(topics.ODOM, Pose(5))
    assert "check their clock" in runner.close()["position"]["position troubles"]


@pytest.mark.parametrize(
    ("status", "kind", "covariance", "accuracy_m"),
    [
        (-1, 2, [1, 0, 0, 0, 1], None),
        (0, 0, [0, 0, 0, 0, 0], 3),
        (2, 2, [0, 0, 0, 0, 0], 0.5),
        (0, 1, [0.01, 0, 0, 0, 0.01], 1.5),
        (2, 1, [0.01, 0, 0, 0, 0.01], 0.1),
        (0, 3, [2.5, 1.5, 0, 1.5, 2.5], 2),
        (2, 2, [math.nan, 0, 0, 0, 1], None),
    ],
)
def test_a_fix_is_weighted_by_status_and_covariance(status, kind, covariance, accuracy_m):
    message = SimpleNamespace(
        header=SimpleNamespace(stamp=SimpleNamespace(sec=1, nanosec=0)),
        status=SimpleNamespace(status=status),
        latitude=44.0,
        longitude=86.0,
        position_covariance=covariance,
        position_covariance_type=kind,
    )
    fix = incoming.fix(message)
    assert (fix and fix.accuracy_m) == pytest.approx(accuracy_m)


def test_odometry_carries_roll_and_pitch_as_ros_has_them():
    fields = outgoing.pose(0, 0, 2.0, 0.1, -0.2)["orientation"]
    rotation = Rotation.from_quat([fields[axis] for axis in "xyzw"])
    assert rotation.as_euler("xyz") == pytest.approx([0.1, -0.2, 2.0])
    assert vars(Tilt.from_up(0, *rotation.as_matrix()[2])) == pytest.approx(vars(Tilt(0, 0.1, -0.2)))


@pytest.mark.parametrize(
    ("drive", "changes", "words"),
    [
        ({}, {}, "ok gnss.topic: fixes arrive on fix, good to 0.01 m ok field.boundary: 0.16 ha, holes: 0"),
        ({"tilt": None}, {}, "neither imu/data nor odometry gives the machine's tilt"),
        ({}, {"gnss.height_m": "null"}, "warning gnss.height_m: it is unset"),
        ({"spoil": lambda fix: fix | {"latitude": 0, "longitude": 0}}, {}, "error gnss.topic: the messages on fix"),
        ({"spoil": lambda fix: fix | {"header": outgoing.header(500, "")}}, {}, "s off this clock"),
        ({"spoil": lambda fix: fix | {"position_covariance_type": 0}}, {}, "3.00 m by their status"),
        ({"spoil": lambda fix: fix | {"position_covariance": [1] + [0, 0, 0, 1] * 2}}, {}, "keep at least 3.1 m"),
        ({"spoil": lambda fix: fix | {"latitude": 44.31}}, {}, "m outside it"),
        ({}, {"field.boundary": "missing.kml"}, "error field.boundary: cannot read"),
    ],
)
def test_the_doctor_names_what_is_wrong(fieldbot, tmp_path, drive, changes, words):
    gnss.write_boundary(shapely.box(-20, -20, 20, 20), tmp_path / "field.geojson")
    bag = write_drive(tmp_path / "bag", **drive)
    assert words in findings(fieldbot, bag, {"field.boundary": tmp_path / "field.geojson"} | changes)


def test_replay_says_that_the_fixes_ended(fieldbot, tmp_path):
    def ending(fix):
        stamp = fix["header"]["stamp"]
        return fix if stamp["sec"] + stamp["nanosec"] / 1e9 < 5.7 else fix | {"status": {"status": -1}}

    fieldbot("replay", write_drive(tmp_path / "bag", spoil=ending), "--out", tmp_path / "out", *as_options(CONFIG))
    assert "no usable fixes come" in (tmp_path / "out" / "summary.json").read_text()
