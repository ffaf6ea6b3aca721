"""A profile as a launch description.

A packaged `ros2` runs under the system's Python, which has none of Fieldbot's libraries. So this module imports none,
and asks the Python that the nodes will run under for the plan.
"""

import json
import subprocess
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_package_share_directory
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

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
_AGAIN = {"respawn": True, "respawn_delay": 2.0}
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
    plan = _plan(profile, given)
    clock = {"use_sim_time": given.get("use_sim_time", "true").lower() == "true"}
    shared = {"namespace": plan["namespace"], "additional_env": plan["environment"], "output": "screen"}
    remappings = list(map(tuple, plan["remappings"]))
    nodes = [
        Node(
            package="fieldbot",
            executable=process["executable"],
            name=None if process["hosts"] else name,
            parameters=[clock | _typed(process["parameters"])],
            remappings=remappings,
            **(_AGAIN if process["optional"] else {"on_exit": Shutdown()}),
            **shared,
        )
        for name, process in plan["nodes"].items()
    ]
    if given["rviz"].lower() == "true":
        view = Path(get_package_share_directory("fieldbot")) / "config" / "fieldbot.rviz"
        renamed = [
            (name.removeprefix("topics."), topic)
            for name, topic in next(iter(plan["nodes"].values()))["parameters"].items()
            if name.startswith("topics.")
        ]
        options = {"arguments": ["-d", str(view)], "parameters": [clock], "remappings": remappings + renamed}
        nodes.append(Node(package="rviz2", executable="rviz2", **options, **shared))
    return nodes


def _plan(profile: str, given: dict[str, str]) -> Any:
    """`python3` is found on the PATH, as in the first line of each node's script."""
    planner = "fieldbot_tools.rehearsal_plans" if profile in _OWN else "fieldbot_machine.plans"
    answer = subprocess.run(["python3", "-m", planner, profile, json.dumps(given)], capture_output=True, text=True)
    if answer.returncode:
        cause = answer.stderr.strip()
        if "ModuleNotFoundError" in cause:
            cause = f"{cause.splitlines()[-1]}; activate Fieldbot's environment first, as docs/install.md shows"
        raise RuntimeError(cause)
    return json.loads(answer.stdout.splitlines()[-1])


def _typed(parameters: dict[str, Any]) -> dict[str, Any]:
    """launch_ros would read a text as YAML."""
    return {
        name: ParameterValue(value, value_type=str) if isinstance(value, str) else value
        for name, value in parameters.items()
    }
