"""A test's own node: it plays camera and odometry to the real nodes, which run as processes, and listens to them."""

import itertools
import time
from collections import defaultdict
from contextlib import ExitStack

import pytest
import rclpy
from rclpy.executors import SingleThreadedExecutor
from std_srvs.srv import SetBool

from fieldbot_core.poses import Pose
from fieldbot_core.ros import outgoing
from fieldbot_core.ros.filling import message_class
from fieldbot_core.ros.node import Outlet
from fieldbot_core.ros.topics import type_of
from fieldbot_tools.profiles import plan_profile
from fieldbot_tools.supervisor import started

from support import settings

PATIENCE_S = 90
_names = itertools.count()


class Machine:
    def __init__(self, node, processes):
        self.node, self.processes = node, processes
        self.heard = defaultdict(list)
        self.cameras = {}
        """By name: the pixels and the lens that it sends ten times a second."""
        self.pose = Pose(0)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(node)
        self._outlets = {}
        self._engage = node.create_client(SetBool, "engage")
        self.listen("/diagnostics")
        node.create_timer(0.1, self._send_pictures)
        node.create_timer(0.025, self._send_odometry)

    def listen(self, topic, type_name=None):
        self.node.create_subscription(message_class(type_name or type_of(topic)), topic, self.heard[topic].append, 50)

    def send(self, topic, message):
        if topic not in self._outlets:
            self._outlets[topic] = Outlet(self.node, topic, type_of(topic))
        self._outlets[topic].send(message)

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE_S
        while not (result := condition()):
            assert time.monotonic() < deadline, f"gave up; the nodes say: {self.diagnosis()}"
            self._executor.spin_once(timeout_sec=0.02)
        return result

    def next(self, topic, count=1):
        """The next messages on a topic."""
        self.heard[topic].clear()
        self.until(lambda: len(self.heard[topic]) >= count)
        return self.heard[topic][:count]

    def diagnosis(self):
        statuses = [status for message in self.heard["/diagnostics"] for status in message.status]
        return {
            status.name.rpartition("/")[2]: status.message
            for status in statuses
            if status.name.startswith(self.node.get_namespace() + "/")
        }

    def says(self, name, words):
        self.until(lambda: words in self.diagnosis().get(name, ""))

    def engage(self, wanted=True):
        self.until(self._engage.service_is_ready)
        call = self._engage.call_async(SetBool.Request(data=wanted))
        self.until(call.done)
        return call.result()

    def _send_pictures(self):
        for name, (pixels, lens) in self.cameras.items():
            header = outgoing.header(time.time(), f"{name}_optical")
            self.send(f"{name}/camera_info", outgoing.camera_info(header, lens))
            self.send(f"{name}/image_raw", outgoing.image(header, pixels))

    def _send_odometry(self):
        if self.pose:
            self.pose = self.pose.after(time.time() - self.pose.stamp_s)
            self.send("odom", outgoing.odometry(self.pose, "odom", "base_link"))


@pytest.fixture
def start(tmp_path):
    def make(profile, changes):
        namespace = f"test_{next(_names)}"
        # A generous age, so that a busy computer does not look like a silent camera.
        chosen = settings({"pickup.map_folder": str(tmp_path), "gate.max_age_s": 2.0} | changes)
        processes = stack.enter_context(started(plan_profile(profile, chosen, namespace)))
        node = rclpy.create_node("tester", namespace=namespace)
        stack.callback(node.destroy_node)
        return Machine(node, processes)

    rclpy.init()
    with ExitStack() as stack:
        stack.callback(rclpy.shutdown)
        yield make
