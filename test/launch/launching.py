"""What the launch_testing files share."""

import os
import time
import unittest
from pathlib import Path

import rclpy
from ament_index_python.packages import get_package_share_directory
from launch import LaunchDescription
from launch.actions import IncludeLaunchDescription
from launch_testing.actions import ReadyToTest
from launch_testing.asserts import assertExitCodes
from launch_testing.util import KeepAliveProc

from fieldbot_machine.ros.dds import localhost_only
from fieldbot_machine.ros.filling import message_class
from fieldbot_machine.ros.forms import type_of
from fieldbot_machine.ros.ports import LATCHED

os.environ.update(localhost_only(os.environ))
SHARE = Path(get_package_share_directory("fieldbot"))


def description(profile, **arguments):
    included = IncludeLaunchDescription(
        str(SHARE / "launch" / f"{profile}.launch.py"), launch_arguments=arguments.items()
    )
    return LaunchDescription([included, KeepAliveProc(), ReadyToTest()])


class Listening(unittest.TestCase):
    def setUp(self):
        rclpy.init()
        self.node = rclpy.create_node("listener")
        self.addCleanup(rclpy.shutdown)
        self.addCleanup(self.node.destroy_node)

    def until(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline
            rclpy.spin_once(self.node, timeout_sec=0.05)

    def first(self, topic, wanted=lambda message: True, latched=False, usual=None):
        heard = []
        self.node.create_subscription(
            message_class(type_of(usual or topic)), topic, heard.append, LATCHED if latched else 10
        )
        self.until(lambda: any(map(wanted, heard)))
        return next(filter(wanted, heard))

    def wait_for_nodes(self, namespace, names):
        self.until(lambda: {(name, namespace) for name in names} <= set(self.node.get_node_names_and_namespaces()))


def assert_clean_exit(proc_info):
    for process in proc_info.processes():
        if "fieldbot" in process.process_details["cmd"][0]:
            assertExitCodes(proc_info, process=process)
