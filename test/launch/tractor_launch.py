import sys
import unittest
from pathlib import Path

import launch_testing

sys.path[:0] = [str(Path(__file__).parent), str(Path(__file__).parent.parent)]
from launching import SHARE, Listening, assert_clean_exit, description


def generate_test_description():
    return description(
        "tractor",
        config=str(SHARE / "config" / "machine.yaml"),
        set="steering.speed_m_s=1 frames.base=123 topics.cmd_vel=base/reference cameras.rear.job=people",
        namespace="left",
    )


class Running(Listening):
    def test_the_gate_sends_zeros_with_the_given_settings(self):
        self.wait_for_nodes("/left", ["segmenter", "navigation", "people_detector", "rear_people_detector", "gate"])
        command = self.first("/left/base/reference", usual="cmd_vel")
        assert (command.twist.linear.x, command.header.frame_id) == (0, "123")


@launch_testing.post_shutdown_test()
class Afterwards(unittest.TestCase):
    def test_every_node_ended_cleanly(self, proc_info):
        assert_clean_exit(proc_info)
