"""Steers down the road between the rows."""

from launch import LaunchDescription

from fieldbot_machine.launching import launch_description


def generate_launch_description() -> LaunchDescription:
    return launch_description("tractor")
