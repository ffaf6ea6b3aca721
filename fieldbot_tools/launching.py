"""A profile as a launch description."""

import shlex
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_package_share_directory
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from fieldbot_core.config import load_settings
from fieldbot_core.schema import parse_assignments
from fieldbot_tools.profiles import plan_profile

_COMMON = {
    "config": ("", "A YAML file of settings."),
    "set": ("", "Settings that override the file, as 'a.b=c d.e=f'."),
    "namespace": ("", "A namespace for all nodes."),
    "rviz": ("false", "Also start RViz."),
}
_OUT = {"out": ("", "The output folder; by default a new one under runs/.")}
_SIM_TIME = {"use_sim_time": ("false", "Take the time from /clock.")}
_REPLAY = {
    "bag": (None, "A bag, a video or a folder of pictures."),
    "profile": ("", "The profile whose stages it goes through."),
}
_OWN: dict[str, dict[str, Any]] = {"sim": _OUT, "replay": _REPLAY | _OUT}


def launch_description(profile: str) -> Any:
    arguments = _COMMON | _OWN.get(profile, _SIM_TIME)
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=text)
        for name, (default, text) in arguments.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=_nodes, args=[profile, list(arguments)])])


def _nodes(context: Any, profile: str, names: list[str]) -> list[Any]:
    given = {name: context.launch_configurations[name] for name in names}
    config, out, bag = (
        Path(given[name]).expanduser() if given.get(name) else None for name in ("config", "out", "bag")
    )
    settings = load_settings(config, parse_assignments(shlex.split(given["set"])))
    plan = plan_profile(profile, settings, given["namespace"], out, bag=bag, replayed=given.get("profile") or None)
    clock = {"use_sim_time": given.get("use_sim_time", "true").lower() == "true"}
    shared = {
        "namespace": plan.namespace,
        "remappings": plan.remappings,
        "additional_env": plan.environment,
        "output": "screen",
    }
    nodes = [
        Node(package="fieldbot", executable=name, parameters=[clock | _typed(parameters)], on_exit=Shutdown(), **shared)
        for name, parameters in plan.nodes.items()
    ]
    if given["rviz"].lower() == "true":
        view = Path(get_package_share_directory("fieldbot")) / "config" / "fieldbot.rviz"
        nodes.append(
            Node(package="rviz2", executable="rviz2", arguments=["-d", str(view)], parameters=[clock], **shared)
        )
    return nodes


def _typed(parameters: dict[str, Any]) -> dict[str, Any]:
    """launch_ros would read a text as YAML."""
    return {
        name: ParameterValue(value, value_type=str) if isinstance(value, str) else value
        for name, value in parameters.items()
    }
