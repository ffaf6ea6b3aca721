import math
import signal
import time

import cv2
import numpy as np
import pytest

from fieldbot_core.lens import Lens
from fieldbot_core.poses import PoseHistory
from fieldbot_core.ros import outgoing
from fieldbot_core.ros.filling import fill, message_class
from fieldbot_core.values import Picture
from fieldbot_nav.navigator import Navigator
from fieldbot_perception.segmenter import Segmenter

from support import FRONT, FRONT_MOUNT, field_picture, needs_ros, settings

ROWS, SOIL = (field_picture(0.15), FRONT.lens), (field_picture(crop="bare"), FRONT.lens)


def offset_without_nodes():
    lane = Navigator(settings(), PoseHistory()).update(Segmenter("road").segment(Picture(0, ROWS[0])), FRONT).lane
    assert abs(lane.offset_m + 0.15) < 2 * math.sqrt(lane.covariance[0, 0])
    return lane.offset_m


def twist(machine):
    newest = machine.next("cmd_vel")[0]
    return getattr(newest, "twist", newest)


def set_off(machine):
    machine.cameras["front"] = ROWS
    machine.until(lambda: machine.engage().success)
    machine.until(lambda: twist(machine).linear.x > 0)


def assert_stops(machine, reason):
    machine.says("gate", reason)
    machine.until(lambda: twist(machine).linear.x == 0)
    assert {(message.twist.linear.x, message.twist.angular.z) for message in machine.next("cmd_vel", 5)} == {(0, 0)}


@pytest.fixture
def tractor(start):
    machine = start("tractor", FRONT_MOUNT)
    machine.listen("cmd_vel")
    return machine


def test_steers_towards_the_road_only_once_engaged(tractor):
    for topic in ("road/mask", "road/offset", "road/path", "road/overlay"):
        tractor.listen(topic)
    assert (tractor.engage().success, tractor.engage().message) == (False, "nothing from navigation yet")
    tractor.cameras["front"] = ROWS
    offset = tractor.next("road/offset", 5)[-1]
    assert (offset.header.frame_id, offset.pose.pose.position.y) == (
        "base_link",
        pytest.approx(offset_without_nodes(), abs=0.005),
    )
    assert 0 < offset.pose.covariance[7] < 0.05**2
    tractor.until(lambda: offset.header.stamp in [mask.header.stamp for mask in tractor.heard["road/mask"]])
    assert tractor.next("road/path")[0].poses[-1].pose.position.x > 4
    assert tractor.next("road/overlay")[0].width == 384
    assert not any(message.twist.linear.x for message in tractor.heard["cmd_vel"] + tractor.next("cmd_vel"))

    set_off(tractor)
    tractor.until(lambda: twist(tractor).angular.z < -0.01)
    assert [
        info.node_name for info in tractor.node.get_publishers_info_by_topic(tractor.node.resolve_topic_name("cmd_vel"))
    ] == ["gate"]
    assert tractor.engage(False).success
    assert_stops(tractor, "not engaged")


def test_stops_for_each_fault_names_it_and_can_be_engaged_again(tractor):
    set_off(tractor)
    tractor.cameras["front"] = SOIL
    assert_stops(tractor, "no lane in view")

    set_off(tractor)
    tractor.cameras.clear()
    assert_stops(tractor, "stale")

    set_off(tractor)
    pose, tractor.pose = tractor.pose, None
    assert_stops(tractor, "no odometry")
    tractor.pose = pose

    set_off(tractor)
    tractor.cameras["front"] = (ROWS[0], Lens.from_field_of_view((640, 480), 70))
    assert_stops(tractor, "is for 640x480, but the front pictures are 384x216")

    set_off(tractor)
    tractor.cameras["front"] = (np.zeros((216, 384, 2), np.uint8), FRONT.lens)
    tractor.says("segmenter", "too few")
    assert_stops(tractor, "stale")

    set_off(tractor)
    tractor.processes["navigation"].kill()
    assert_stops(tractor, "stale")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_the_last_command_on_shutdown_is_zero(start, number):
    machine = start("tractor", FRONT_MOUNT | {"gate.stamped": False})
    machine.listen("cmd_vel", "geometry_msgs/msg/Twist")
    set_off(machine)
    machine.processes["gate"].send_signal(number)
    machine.until(lambda: machine.processes["gate"].poll() is not None)
    machine.until(lambda: machine.heard["cmd_vel"][-1].linear.x == 0)
    assert machine.processes["gate"].returncode == 0


def test_compressed_pictures_give_a_mask_with_their_header(tractor):
    tractor.listen("road/mask")
    header = {"stamp": {"sec": 1_800_000_000, "nanosec": 123_456_789}, "frame_id": "eye"}
    message = {"header": header, "format": "jpeg", "data": cv2.imencode(".jpg", ROWS[0])[1].ravel()}
    tractor.node.create_timer(0.2, lambda: tractor.send("front/image_raw/compressed", message))
    (mask,) = tractor.until(lambda: tractor.heard["road/mask"])
    assert (mask.encoding, mask.header.frame_id, mask.header.stamp.nanosec) == ("mono8", "eye", 123_456_789)


def test_a_bad_bundle_ends_the_run_with_status_2(fieldbot, tmp_path, monkeypatch):
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    assert "segmenter ended with status 2" in fieldbot("run", "tractor", "--set", f"road.model={tmp_path}", status=2)


def test_the_mount_comes_from_tf2(start):
    needs_ros("tf2_ros")
    from tf2_ros import StaticTransformBroadcaster

    machine = start("tractor", {})
    machine.listen("road/offset")
    machine.cameras["front"] = ROWS
    machine.says("navigation", "tf2 has no transform from base_link to 'front_optical'")
    half = math.radians(90 + 28) / 2
    sin, cos = math.sin(half) / math.sqrt(2), math.cos(half) / math.sqrt(2)
    transform = {"translation": {"x": 1.8, "z": 1.7}, "rotation": {"x": -sin, "y": sin, "z": -cos, "w": cos}}
    fields = {
        "header": outgoing.header(time.time(), "base_link"),
        "child_frame_id": "front_optical",
        "transform": transform,
    }
    StaticTransformBroadcaster(machine.node).sendTransform(
        fill(message_class("geometry_msgs/TransformStamped")(), fields)
    )
    assert machine.next("road/offset", 5)[-1].pose.pose.position.y == pytest.approx(offset_without_nodes(), abs=0.005)


def test_ackermann_commands_steer_the_same_way(start):
    needs_ros("ackermann_msgs")
    machine = start("tractor", FRONT_MOUNT)
    machine.listen("cmd_vel")
    machine.listen("ackermann_cmd", "ackermann_msgs/msg/AckermannDriveStamped")
    set_off(machine)
    drive = machine.next("ackermann_cmd", 20)[-1].drive
    assert drive.speed > 0 > drive.steering_angle
