"""What changes a running tractor from outside: further cameras, other topic names, parameters and switches."""

import subprocess
import sys

import cv2
import numpy as np
import pytest
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.parameter import Parameter
from std_msgs.msg import Bool

from fieldbot_core.causes import Cause
from fieldbot_machine.ros.ports import LATCHED
from fieldbot_sim.scenarios import simulated_settings
from fieldbot_tools.bench.scene import view

from support import settings

SAMPLE = simulated_settings(settings())
MOUNT = {"x_m": 1.8, "height_m": 1.7, "pitch_deg": 24.0}
FRONT = {f"front.mount.{name}": value for name, value in MOUNT.items()}
ROOF = {"cameras.roof.job": "people"} | {f"cameras.roof.mount.{name}": value for name, value in MOUNT.items()}


def field(person_m=None):
    return view("front", SAMPLE, person_m=person_m)


def driving(start, changes=None):
    bed = start("tractor", FRONT | {"people.enabled": False} | (changes or {}))
    bed.cameras["front"] = field()
    bed.listen("cmd_vel")
    bed.set_off()
    return bed


def call(bed, kind, service, **request):
    client = bed.node.create_client(kind, service)
    bed.until(client.service_is_ready)
    answers = []

    def answered():
        """A node drops its answer to a client that it has not discovered yet, so the request is sent again."""
        answers.append(client.call_async(kind.Request(**request)))
        bed.wait(0.3)
        return next((each.result() for each in answers if each.done()), None)

    return bed.until(answered)


def set_parameter(bed, node, name, value):
    parameters = [Parameter(name, value=value).to_parameter_msg()]
    return call(bed, SetParameters, f"{node}/set_parameters", parameters=parameters).results[0]


def test_either_of_two_people_cameras_stops_the_machine(start):
    bed = start("tractor", FRONT | ROOF)
    for camera, source in (("roof", "roof/people"), ("front", "people")):
        bed.cameras = {"front": field(), "roof": field()}
        bed.set_off()
        bed.cameras[camera] = field(person_m=5)
        bed.until(lambda: not bed.status.state.may_move)
        assert (bed.status.reason.cause, bed.status.reason.source) == (Cause.OBSTACLE, source)
    bed.cameras = {"front": field()}
    bed.until(lambda: "check the roof camera" in bed.engage().message)


def test_topics_take_the_names_in_the_config(start):
    names = {"topics.cmd_vel": "base/reference", "topics.road/mask": "seen", "topics.front/image_raw": "usb/image_raw"}
    bed = start("tractor", FRONT | {"people.enabled": False} | names)
    bed.cameras["usb"] = field()
    bed.listen("base/reference", "geometry_msgs/msg/TwistStamped")
    bed.listen("seen", "sensor_msgs/msg/Image")
    bed.set_off()
    bed.until(lambda: bed.heard["seen"] and bed.next("base/reference")[0].twist.linear.x > 0)
    assert not bed.node.get_publishers_info_by_topic(bed.node.resolve_topic_name("cmd_vel"))


def test_speed_and_nudge_change_while_it_drives_within_the_gates_limits(start):
    bed = driving(start)
    bed.until(lambda: bed.next("cmd_vel")[0].twist.linear.x == 1)
    for node, speed_m_s in (("gate", 1.3), ("navigation", 0.8)):
        assert set_parameter(bed, node, "steering.speed_m_s", speed_m_s).successful
        bed.until(lambda: bed.next("cmd_vel")[0].twist.linear.x == speed_m_s)  # noqa: B023
    assert call(bed, GetParameters, "gate/get_parameters", names=["steering.speed_m_s"]).values[0].double_value == 0.8
    for nudge_m in (0.15, -0.15):
        assert set_parameter(bed, "gate", "steering.nudge_m", nudge_m).successful
        bed.until(lambda: bed.next("cmd_vel")[0].twist.angular.z * nudge_m > 0.001)  # noqa: B023
    assert "gate.max_speed_m_s" in set_parameter(bed, "gate", "steering.speed_m_s", 3.5).reason
    assert "gate.max_nudge_m" in set_parameter(bed, "gate", "steering.nudge_m", 0.2).reason
    assert "read at start-up" in set_parameter(bed, "gate", "zones.margin_m", 0.0).reason
    assert bed.state == "engaged"


@pytest.mark.parametrize("qos", [LATCHED, 10], ids=["latched", "volatile"])
def test_only_the_publisher_that_pressed_the_emergency_stop_releases_it(start, qos):
    bed = driving(start)
    cab, remote = (bed.node.create_publisher(Bool, "estop", qos) for _ in range(2))
    bed.until(lambda: cab.get_subscription_count() and remote.get_subscription_count())
    bed.wait(1)
    bed.node.create_timer(0.1, lambda: remote.publish(Bool(data=False)))
    bed.wait(0.5)
    cab.publish(Bool(data=True))
    bed.until(lambda: bed.status.reason and bed.status.reason.cause is Cause.EMERGENCY_STOP)
    bed.wait(2.5)
    assert bed.engage().message == "the emergency stop is pressed"
    cab.publish(Bool(data=False))
    bed.set_off()


def test_a_node_whose_model_is_slower_than_its_camera_still_sends_diagnostics(start):
    bed = start("tractor", FRONT | {"people.input_px": 1024, "people.max_hz": 100})
    bed.cameras["front"] = field()
    bed.listen("people/boxes")
    bed.node.create_timer(0.02, bed._send_pictures)
    bed.next("people/boxes", 5)
    bed.heard["/diagnostics"].clear()
    bed.until(lambda: "people_detector" in bed.diagnosis())


def test_the_colour_picture_wins_over_a_grey_compressed_copy(start):
    bed = start("tractor", FRONT | {"people.enabled": False})
    bed.listen("road/overlay")
    pixels, _ = field()
    grey = cv2.imencode(".jpg", cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY))[1].ravel()
    send = bed.send

    def copy_first(topic, message):
        if topic == "front/image_raw":
            send(f"{topic}/compressed", {"header": message["header"], "format": "jpeg", "data": grey})
        send(topic, message)

    bed.send, bed.cameras["front"] = copy_first, field()
    bed.next("road/overlay", 5)
    for overlay in bed.next("road/overlay", 10):
        coloured = np.ptp(np.frombuffer(overlay.data, np.uint8).reshape(-1, 3), axis=1) > 0
        assert coloured.mean() > 0.98


def test_ctrl_c_while_a_node_still_loads_ends_it_quietly():
    script = "from fieldbot_machine import entry; entry.import_module = lambda _: entry.signal.raise_signal(2)"
    ended = subprocess.run([sys.executable, "-c", f"{script}; entry.main('gate')"], capture_output=True, check=False)
    assert (ended.returncode, ended.stderr) == (0, b"")
