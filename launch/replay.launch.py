"""A recording through the nodes, under the namespace /replay and with no command topic."""

from launch import LaunchDescription

from fieldbot_machine.launching import launch_description


def generate_launch_description() -> LaunchDescription:
    return launch_description("replay")
