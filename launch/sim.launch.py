"""The nodes in a simulated field, under the namespace /sim."""

from launch import LaunchDescription

from fieldbot_machine.launching import launch_description


def generate_launch_description() -> LaunchDescription:
    return launch_description("sim")
