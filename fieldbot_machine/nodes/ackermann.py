"""The wheels' command as ackermann_msgs, which only a ROS installation has."""

from importlib.util import find_spec

from fieldbot_core.settings import Settings
from fieldbot_core.values import Drive
from fieldbot_machine.ros import outgoing
from fieldbot_nav.safety.limits import steering_angle

TYPE = "ackermann_msgs/msg/AckermannDriveStamped"
AVAILABLE = find_spec("ackermann_msgs") is not None


def ackermann(command: Drive, settings: Settings) -> outgoing.Fields:
    return {
        "header": outgoing.header(command.stamp_s, settings.frames.base),
        "drive": {"speed": float(command.speed_m_s), "steering_angle": steering_angle(command, settings.vehicle)},
    }
