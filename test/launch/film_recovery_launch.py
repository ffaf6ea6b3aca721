import sys
import tempfile
import unittest
from pathlib import Path

import launch_testing

sys.path[:0] = [str(Path(__file__).parent), str(Path(__file__).parent.parent)]
from launching import SHARE, Listening, assert_clean_exit, description

MAPS = tempfile.TemporaryDirectory()


def generate_test_description():
    return description(
        "film_recovery", config=str(SHARE / "config" / "machine.yaml"), set=f"pickup.map_folder={MAPS.name}"
    )


class Running(Listening):
    def test_wheels_and_valves_are_idle_and_a_map_is_begun(self):
        self.wait_for_nodes("/", ["segmenter", "navigation", "film_detector", "pickup", "gate"])
        assert self.first("/cmd_vel").twist.linear.x == 0
        assert list(self.first("/pick/valves").position) == [0] * 12
        assert self.first("/film/map").markers == []
        assert list(Path(MAPS.name).glob("film-*.sqlite"))


@launch_testing.post_shutdown_test()
class Afterwards(unittest.TestCase):
    def test_every_node_ended_cleanly(self, proc_info):
        assert_clean_exit(proc_info)
