"""The processes of `sim` and `replay`: a profile's own nodes, sealed off, and one more that plays the sensors."""

import os
import time
from dataclasses import replace
from pathlib import Path

from fieldbot_core.camera import mount_from_matrix
from fieldbot_core.config import as_parameters, changed
from fieldbot_core.errors import InputError
from fieldbot_core.jobs import WATCHING, cameras_of
from fieldbot_core.schema import Tree
from fieldbot_core.settings import Settings
from fieldbot_machine import topics
from fieldbot_machine.plans import Plan, Process, answer_launch, cab_process, processes
from fieldbot_machine.ros.dds import localhost_only
from fieldbot_machine.ros.names import GLOBAL_TOPICS
from fieldbot_sim.scenarios import simulated_jobs, simulated_profile, simulated_settings
from fieldbot_tools.recordings.opening import open_recording, replayed_jobs
from fieldbot_tools.replay import DEFAULT_PROFILE
from fieldbot_tools.reports.folder import check_results, draft_of
from fieldbot_tools.reports.recorder import run_files
from fieldbot_tools.runs import desk_settings
from fieldbot_tools.simulation import simulated_files

PLANNED = {
    topics.CMD_VEL.name: "planned/twist",
    topics.ACKERMANN.name: "planned/ackermann",
    **{real.name: planned.name for real, planned in zip(*map(topics.tool_commands, ("pick", "planned")), strict=True)},
}
"""In a replay, what the gate sends has names that no actuator listens to."""


def plan_simulation(settings: Settings, namespace: str, out: Path | None, overwrite: bool = False) -> Plan:
    own = desk_settings(simulated_settings(settings))
    out = _folder("sim", out)
    check_results(out, overwrite, simulated_files(own))
    profile, jobs = simulated_profile(own), simulated_jobs(own)
    nodes = processes(profile, own, jobs) | cab_process(profile, own, jobs)
    return _sealed(nodes, "simulator", as_parameters(settings), f"{namespace}/sim", out, overwrite)


def plan_replay(
    settings: Settings, namespace: str, out: Path | None, bag: Path | None, profile: str | None, overwrite: bool = False
) -> Plan:
    if bag is None:
        raise InputError("the replay profile needs a bag")
    recording = open_recording(bag, profile, settings)
    jobs, out = replayed_jobs(recording, profile, settings), _folder("replay", out)
    check_results(out, overwrite, run_files(jobs), [bag])
    own = desk_settings(settings).model_copy(update={"topics": PLANNED})
    for name in () if profile in WATCHING else cameras_of(jobs):
        own = changed(own, name, mount=mount_from_matrix(recording.rigs[name].mount()))
    player = as_parameters(settings) | {"bag": str(bag.absolute()), "profile": profile or ""}
    return _sealed(
        processes(profile or DEFAULT_PROFILE, own, jobs), "player", player, f"{namespace}/replay", out, overwrite
    )


def _folder(profile: str, out: Path | None) -> Path:
    return (out or Path("runs") / f"{profile}-{time.strftime('%Y%m%d-%H%M%S')}").absolute()


def _sealed(
    nodes: dict[str, Process], source: str, parameters: Tree, namespace: str, out: Path, overwrite: bool
) -> Plan:
    """With its own namespace, clock and transforms, on this host alone: it cannot drive a real machine."""
    draft = {"folder": str(draft_of(out))}
    nodes = {
        name: replace(each, parameters=each.parameters | draft | {"use_sim_time": True}) for name, each in nodes.items()
    }
    nodes[source] = Process(
        source, parameters | draft | {"out": str(out), "overwrite": overwrite, "use_sim_time": False}
    )
    remappings = [(f"/{topic}", topic) for topic in GLOBAL_TOPICS]
    return Plan(nodes, "/".join(filter(None, namespace.split("/"))), localhost_only(os.environ), remappings)


def _plan_launch(profile: str, settings: Settings, given: dict[str, str]) -> Plan:
    out, bag = (Path(given[name]).expanduser() if given.get(name) else None for name in ("out", "bag"))
    if profile == "sim":
        return plan_simulation(settings, given["namespace"], out)
    return plan_replay(settings, given["namespace"], out, bag, given["profile"] or None)


if __name__ == "__main__":
    answer_launch(_plan_launch)
