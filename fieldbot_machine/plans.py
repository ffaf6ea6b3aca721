"""Which processes a profile runs. The launch files and `fieldbot run` both ask here."""

import json
import os
import shlex
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from fieldbot_core.config import as_parameters, load_settings
from fieldbot_core.errors import InputError
from fieldbot_core.jobs import Job, cameras_of, profile_jobs
from fieldbot_core.rig import Rig
from fieldbot_core.schema import Tree, parse_assignments
from fieldbot_core.settings import Settings
from fieldbot_machine.cab.topics import CAB
from fieldbot_machine.profiles import check_topic_names, profile_graph
from fieldbot_machine.ros.dds import profile_environment
from fieldbot_machine.sharing import by_node

STAGES = "stages"
_ONE_HEAP = {"MALLOC_ARENA_MAX": "1"}
"""With a heap for each thread, glibc would keep the memory of freed pictures in each."""


@dataclass(frozen=True)
class Process:
    executable: str
    parameters: Tree
    optional: bool = False
    """When it ends, it is started again and the others go on."""
    hosts: tuple[str, ...] = ()
    """The nodes that share it. It then keeps its own name, since a remapping would rename them all."""


@dataclass(frozen=True)
class Plan:
    nodes: dict[str, Process]
    """By the name of each process's node."""
    namespace: str
    environment: dict[str, str]
    remappings: list[tuple[str, str]] = field(default_factory=list)


def plan_profile(profile: str, settings: Settings, namespace: str = "") -> Plan:
    jobs = profile_jobs(profile, settings)
    nodes = processes(profile, settings, jobs) | cab_process(profile, settings, jobs)
    return Plan(nodes, namespace, profile_environment(os.environ) | _ONE_HEAP)


def cab_process(profile: str, settings: Settings, jobs: Sequence[Job]) -> dict[str, Process]:
    """It is no stage, so a run in one process has none."""
    return {CAB: Process(CAB, _parameters(profile, settings, jobs), optional=True)} if settings.cab.enabled else {}


def processes(profile: str, settings: Settings, jobs: Sequence[Job]) -> dict[str, Process]:
    check_topic_names(settings)
    for camera in cameras_of(jobs):
        Rig(camera, settings.camera(camera))  # A bad calibration file is refused before anything starts.
    parameters = _parameters(profile, settings, jobs)
    executables = {job.node: Job.usual(job.kind).node for job in jobs}
    graph = by_node(profile_graph(profile, settings, jobs))
    hosted = tuple(wiring.name for wiring in graph if settings.nodes.share_process and not wiring.alone)
    together = {STAGES: Process(STAGES, parameters | {STAGES: list(hosted)}, hosts=hosted)} if hosted else {}
    return together | {
        wiring.name: Process(executables.get(wiring.name, wiring.name), parameters | {"stage": wiring.name})
        for wiring in graph
        if wiring.name not in hosted
    }


def _parameters(profile: str, settings: Settings, jobs: Sequence[Job]) -> Tree:
    return as_parameters(settings) | {"profile": profile, "only_cameras": cameras_of(jobs)}


def answer_launch(plan: Callable[[str, Settings, dict[str, str]], Plan]) -> None:
    """Takes a launch file's profile and arguments from the command line, and prints its plan as JSON."""
    profile, given = sys.argv[1], json.loads(sys.argv[2])
    try:
        config = Path(given["config"]).expanduser() if given["config"] else None
        print(
            json.dumps(
                asdict(plan(profile, load_settings(config, parse_assignments(shlex.split(given["set"]))), given))
            )
        )
    except (InputError, OSError, ValueError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    answer_launch(lambda profile, settings, given: plan_profile(profile, settings, given["namespace"]))
