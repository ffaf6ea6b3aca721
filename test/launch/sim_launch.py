import json
import sys
import tempfile
import unittest
from pathlib import Path

import launch_testing

sys.path[:0] = [str(Path(__file__).parent), str(Path(__file__).parent.parent)]
from launching import Listening, assert_clean_exit, description

OUT = tempfile.TemporaryDirectory()


def generate_test_description():
    start = "sim.start_offset_m=0.15 sim.start_heading_deg=5"
    return description("sim", out=OUT.name, set=f"sim.length_m=12 steering.speed_m_s=1.5 {start}")


class Running(Listening):
    def test_it_drives_in_its_own_namespace_and_reports(self):
        self.first("/sim/cmd_vel", lambda command: command.twist.linear.x > 1)
        assert self.node.count_publishers("/cmd_vel") == self.node.count_publishers("/clock") == 0
        self.until((Path(OUT.name) / "report.html").exists)


@launch_testing.post_shutdown_test()
class Afterwards(unittest.TestCase):
    def test_every_node_ended_cleanly(self, proc_info):
        assert_clean_exit(proc_info)

    def test_it_kept_to_the_line(self):
        assert json.loads((Path(OUT.name) / "summary.json").read_text())["cross_track_p95_m"] < 0.03
