"""Which nodes a profile runs. The launch files and `fieldbot run` both ask here."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from fieldbot_core.camera import mount_from_matrix
from fieldbot_core.config import as_parameters, changed
from fieldbot_core.errors import InputError
from fieldbot_core.rig import Rig
from fieldbot_core.schema import Tree
from fieldbot_core.settings import Settings
from fieldbot_core.stages import WATCHING, cameras_of, profile_stages
from fieldbot_machine.ros.dds import LOCALHOST_ONLY, profile_environment
from fieldbot_nav.safety.gate import NAVIGATION, PICKUP, SOURCE_OF
from fieldbot_tools.reports.folder import RUN_FILES, prepare_folder

PROFILES = ("tractor", "film_recovery", *WATCHING, "sim", "replay")
_FOLLOWERS = {"road": NAVIGATION, "film": PICKUP, "excavator": "site", "appliance": "line"}
_GLOBAL_TOPICS = ("clock", "diagnostics", "tf", "tf_static")


@dataclass(frozen=True)
class Plan:
    nodes: dict[str, Tree]
    """Each node's parameters."""
    namespace: str
    environment: dict[str, str]
    remappings: list[tuple[str, str]] = field(default_factory=list)


def plan_profile(
    profile: str,
    settings: Settings,
    namespace: str = "",
    out: Path | None = None,
    overwrite: bool = False,
    bag: Path | None = None,
    replayed: str | None = None,
) -> Plan:
    """`out` takes what a simulation or a replay writes; `replayed` is the profile that a bag goes through."""
    if profile not in PROFILES:
        raise InputError(f"{profile!r} is not a profile; choose from {', '.join(PROFILES)}")
    if profile == "sim":
        return _sealed(_simulation(settings, out, overwrite), namespace, profile)
    if profile == "replay":
        return _sealed(_replay(settings, bag, replayed, out, overwrite), namespace, profile)
    stages = profile_stages(profile, settings)
    nodes = _stages(settings, stages) if profile in WATCHING else _machine(settings, stages)
    return Plan(nodes, namespace, profile_environment(os.environ))


def reader_of(stage: str) -> str:
    """The node that runs the stage's model."""
    return "segmenter" if stage == "road" else f"{stage}_detector"


def _stages(settings: Settings, stages: tuple[str, ...]) -> dict[str, Tree]:
    for camera in cameras_of(stages):
        Rig(camera, getattr(settings, camera))  # A bad calibration file is refused before anything starts.
    return {
        name: as_parameters(settings) for name in (*map(reader_of, stages), *filter(None, map(_FOLLOWERS.get, stages)))
    }


def _machine(settings: Settings, stages: tuple[str, ...]) -> dict[str, Tree]:
    gate = as_parameters(settings) | {"sources": [SOURCE_OF[stage] for stage in stages]}
    return _stages(settings, stages) | {"gate": gate}


def _simulation(settings: Settings, out: Path | None, overwrite: bool) -> dict[str, Tree]:
    from fieldbot_sim.scenarios import simulated_settings, simulated_stages  # A machine starts sooner without.

    settings, folder = _with_folder(simulated_settings(settings), "sim", out, overwrite)
    nodes = _machine(settings, simulated_stages(settings))
    paced = {name: nodes[name] | {"paced": True} for name in ("gate", PICKUP) if name in nodes}
    return nodes | paced | {"simulator": as_parameters(settings) | {"out": folder}}


def _replay(
    settings: Settings, bag: Path | None, replayed: str | None, out: Path | None, overwrite: bool
) -> dict[str, Tree]:
    """The stages without a gate, so that nothing publishes a command."""
    from fieldbot_tools.recordings.opening import open_recording, replayed_stages  # A machine starts sooner without.

    if bag is None:
        raise InputError("the replay profile needs a bag")
    recording = open_recording(bag, replayed, settings)
    stages = replayed_stages(recording, replayed, settings)
    player = as_parameters(settings) | {"bag": str(bag.absolute()), "profile": replayed or ""}
    for name in cameras_of(stages):
        mount = None if replayed in WATCHING else mount_from_matrix(recording.rigs[name].mount())
        settings = changed(settings, name, topic=None, mount=mount)
    writers = [name for name in map(_FOLLOWERS.get, stages) if name not in (None, NAVIGATION)]
    if writers:
        settings = _with_folder(settings, "replay", out, overwrite, [bag])[0]
    nodes = _stages(settings, stages)
    return {name: own | {"dry_run": True} if name in writers else own for name, own in nodes.items()} | {
        "player": player
    }


def _with_folder(
    settings: Settings, profile: str, out: Path | None, overwrite: bool, inputs: Sequence[Path] = ()
) -> tuple[Settings, str]:
    folder = (out or Path("runs") / f"{profile}-{time.strftime('%Y%m%d-%H%M%S')}").absolute()
    prepare_folder(folder, overwrite, RUN_FILES, inputs)
    for section, key in (("pickup", "map_folder"), ("site", "folder"), ("line", "folder")):
        settings = changed(settings, section, **{key: str(folder)})
    return settings, str(folder)


def _sealed(nodes: dict[str, Tree], namespace: str, profile: str) -> Plan:
    """With its own namespace, clock and transforms, on this host alone: it cannot drive a real machine."""
    nodes = {
        name: parameters | {"use_sim_time": name not in ("simulator", "player")} for name, parameters in nodes.items()
    }
    return Plan(
        nodes,
        f"{namespace.strip('/')}/{profile}".strip("/"),
        LOCALHOST_ONLY,
        [(f"/{topic}", topic) for topic in _GLOBAL_TOPICS],
    )
