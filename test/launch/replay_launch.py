import sys
import tempfile
import unittest
from pathlib import Path

import launch_testing

sys.path[:0] = [str(Path(__file__).parent), str(Path(__file__).parent.parent)]
from launching import Listening, assert_clean_exit, description

from fieldbot_core.values import Drive
from fieldbot_machine.ros import outgoing
from fieldbot_tools.recordings.bag_writer import BagWriter

from support import FRONT, FRONT_MOUNT, field_picture

FOLDER = tempfile.TemporaryDirectory()


def generate_test_description():
    """The bag also holds a command, as one from a real drive would."""
    bag, pixels = BagWriter(Path(FOLDER.name) / "drive"), field_picture(0.1)
    for stamp_s in (100 + index / 10 for index in range(80)):
        header = outgoing.header(stamp_s, "front")
        bag.write("front/camera_info", stamp_s, outgoing.camera_info(header, FRONT.lens))
        bag.write("front/image_raw", stamp_s, outgoing.image(header, pixels))
        bag.write("cmd_vel", stamp_s, {"twist": outgoing.twist(Drive(0, 2))})
    bag.close()
    return description(
        "replay", bag=f"{FOLDER.name}/drive", set=" ".join(f"{name}={value}" for name, value in FRONT_MOUNT.items())
    )


class Running(Listening):
    def test_the_lane_comes_out_and_no_command_does(self):
        assert abs(self.first("/replay/road/offset").pose.pose.position.y + 0.1) < 0.04
        assert self.first("/replay/gate/state", latched=True).data.startswith("disengaged")
        assert not [topic for topic, _ in self.node.get_topic_names_and_types() if "cmd" in topic]


@launch_testing.post_shutdown_test()
class Afterwards(unittest.TestCase):
    def test_every_node_ended_cleanly(self, proc_info):
        assert_clean_exit(proc_info)
