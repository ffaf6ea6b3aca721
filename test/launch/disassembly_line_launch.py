import sys
import unittest
from pathlib import Path

import launch_testing

sys.path[:0] = [str(Path(__file__).parent), str(Path(__file__).parent.parent)]
from launching import Listening, assert_clean_exit, description


def generate_test_description():
    Path("watch.yaml").write_text("line:\n  folder: logs\n  processes: {tv: glass}\n")
    return description("disassembly_line", config="watch.yaml", namespace="north")


class Running(Listening):
    def test_it_keeps_its_log_under_its_namespace_and_commands_nothing(self):
        self.wait_for_nodes("/north", ["appliance_detector", "line"])
        self.first("/diagnostics", lambda message: message.status[0].name == "/north/line")
        assert list(Path("logs/north").glob("*.jsonl"))
        assert not self.node.count_publishers("/north/cmd_vel")


@launch_testing.post_shutdown_test()
class Afterwards(unittest.TestCase):
    def test_every_node_ended_cleanly(self, proc_info):
        assert_clean_exit(proc_info)
