"""A recording through the nodes, under the namespace /replay and without a gate."""

from launch import LaunchDescription

from fieldbot_tools.launching import launch_description


def generate_launch_description() -> LaunchDescription:
    return launch_description("replay")
