import math
import signal
import time
from dataclasses import replace

import cv2
import pytest
from rosgraph_msgs.msg import Clock

from fieldbot_core.poses import PoseHistory
from fieldbot_core.values import Picture
from fieldbot_machine.plans import plan_profile
from fieldbot_machine.ros import outgoing
from fieldbot_machine.ros.filling import fill, message_class
from fieldbot_nav.lanes.navigator import Navigator
from fieldbot_perception.segmenter import Segmenter
from fieldbot_tools.nodes.testbed import running_plan

from support import FRONT, FRONT_MOUNT, PATIENT, field_picture, needs_ros, settings

ROWS, SOIL = (field_picture(0.15), FRONT.lens), (field_picture(crop="bare"), FRONT.lens)


def offset_without_nodes():
    lane = (
        Navigator(settings(), PoseHistory()).update(Segmenter(settings().road).segment(Picture(0, ROWS[0])), FRONT).lane
    )
    assert abs(lane.offset_m + 0.15) < 2 * math.sqrt(lane.covariance[0, 0])
    return lane.offset_m


def twist(machine):
    newest = machine.next("cmd_vel")[0]
    return getattr(newest, "twist", newest)


def set_off(machine):
    machine.cameras["front"] = ROWS
    machine.set_off()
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
    tractor.until(lambda: tractor.engage().message == "nothing from navigation yet")
    assert not tractor.engage().success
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
    assert not any(message.twist.linear.x for message in [*tractor.heard["cmd_vel"], *tractor.next("cmd_vel")])

    set_off(tractor)
    tractor.until(lambda: twist(tractor).angular.z < -0.01)
    assert [
        info.node_name for info in tractor.node.get_publishers_info_by_topic(tractor.node.resolve_topic_name("cmd_vel"))
    ] == ["gate"]
    assert tractor.engage(False).success
    assert_stops(tractor, "not engaged")


def test_it_needs_a_calibration_stops_without_a_lane_and_can_be_engaged_again(tractor):
    tractor.cameras["front"] = ROWS[0], None
    tractor.until(lambda: "has no calibration" in tractor.engage().message)
    set_off(tractor)
    tractor.cameras["front"] = SOIL
    assert_stops(tractor, "no lane in view")
    set_off(tractor)


def test_a_ros_clock_that_stands_still_or_loops_stops_it():
    plan = plan_profile("tractor", settings(FRONT_MOUNT | PATIENT))
    plan = replace(
        plan,
        nodes={
            name: replace(own, parameters=own.parameters | {"use_sim_time": True}) for name, own in plan.nodes.items()
        },
    )
    with running_plan(replace(plan, remappings=[("/clock", "clock")])) as bed:
        bed.listen("cmd_vel")
        clock, lag_s = bed.node.create_publisher(Clock, "clock", 10), [0.0]
        bed.picture_stamp = bed.odometry_stamp = lambda now_s: now_s - lag_s[0]
        timer = bed.node.create_timer(
            0.02, lambda: clock.publish(fill(Clock(), {"clock": outgoing.time(time.time() - lag_s[0])}))
        )
        set_off(bed)
        lag_s[0] = 60.0
        assert_stops(bed, "stopped: ")
        assert "clock" in bed.state or "jumped back" in bed.state
        set_off(bed)
        timer.cancel()
        bed.cameras.clear()
        bed.pose = None
        assert_stops(bed, "the clock stands still")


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
    mask = tractor.until(lambda: tractor.heard["road/mask"])[0]
    assert (mask.encoding, mask.header.frame_id, mask.header.stamp.nanosec) == ("mono8", "eye", 123_456_789)


def test_a_bad_bundle_ends_the_run_with_status_2(fieldbot, tmp_path, monkeypatch):
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    assert "stages ended with status 2" in fieldbot("run", "tractor", "--set", f"road.model={tmp_path}", status=2)


def test_the_mount_comes_from_tf2(start):
    needs_ros("tf2_ros")
    from tf2_ros import StaticTransformBroadcaster

    machine = start("tractor", {})
    machine.listen("road/offset")
    machine.cameras["front"] = ROWS
    machine.says("navigation", "transform from the base frame to the pictures' frame 'front_optical'")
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
