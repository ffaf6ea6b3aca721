"""Which nodes a profile runs. The launch files and `fieldbot run` both ask here."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from fieldbot_core.camera import mount_from_matrix
from fieldbot_core.config import as_parameters
from fieldbot_core.errors import InputError
from fieldbot_core.rig import Rig
from fieldbot_core.ros.dds import LOCALHOST_ONLY, profile_environment
from fieldbot_core.schema import Tree
from fieldbot_core.settings import Settings
from fieldbot_nav.safety.gate import NAVIGATION, PICKUP
from fieldbot_tools.recordings.opening import open_recording
from fieldbot_tools.reports.folder import RUN_FILES, prepare_folder
from fieldbot_tools.sim.scenarios import camera_names, simulated_settings

PROFILES = ("tractor", "film_recovery", "sim", "replay")
MODULES = {
    "segmenter": "fieldbot_perception.nodes.segmenter",
    "film_detector": "fieldbot_perception.nodes.detector",
    "navigation": "fieldbot_nav.nodes.navigation",
    "pickup": "fieldbot_nav.nodes.pickup",
    "gate": "fieldbot_nav.nodes.gate",
    "simulator": "fieldbot_tools.nodes.simulator",
    "player": "fieldbot_tools.nodes.player",
}
"""By the name of the node, which is also that of its executable."""
_STAGES = {"front": ("segmenter", NAVIGATION), "down": ("film_detector", PICKUP)}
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
    """`out` takes a simulation's report or a replay's map; `replayed` is the profile that a bag goes through."""
    if profile not in PROFILES:
        raise InputError(f"{profile!r} is not a profile; choose from {', '.join(PROFILES)}")
    if profile == "sim":
        settings, folder = _with_folder(simulated_settings(settings), profile, out, overwrite)
        nodes = _machine(settings, camera_names(settings)) | {"simulator": as_parameters(settings) | {"out": folder}}
        return _sealed(nodes, namespace, profile)
    if profile == "replay":
        return _sealed(_replay(settings, bag, replayed, out, overwrite), namespace, profile)
    cameras = ["front"] * settings.steering.enabled + ["down"] * (profile == "film_recovery")
    if not cameras:
        raise InputError("with steering.enabled false, the tractor profile has nothing to do")
    return Plan(_machine(settings, cameras), namespace, profile_environment(os.environ))


def _stages(settings: Settings, cameras: Sequence[str]) -> dict[str, Tree]:
    for camera in cameras:
        Rig(camera, getattr(settings, camera))  # A bad calibration file is refused before anything starts.
    return {name: as_parameters(settings) for camera in cameras for name in _STAGES[camera]}


def _machine(settings: Settings, cameras: Sequence[str]) -> dict[str, Tree]:
    return _stages(settings, cameras) | {
        "gate": as_parameters(settings) | {"sources": [_STAGES[camera][1] for camera in cameras]}
    }


def _replay(
    settings: Settings, bag: Path | None, replayed: str | None, out: Path | None, overwrite: bool
) -> dict[str, Tree]:
    """The stages without a gate, so that nothing publishes a command."""
    if bag is None:
        raise InputError("the replay profile needs a bag")
    rigs = open_recording(bag, replayed, settings).rigs
    player = as_parameters(settings) | {"bag": str(bag.absolute()), "profile": replayed or ""}
    cameras = {
        name: getattr(settings, name).model_copy(update={"topic": None, "mount": mount_from_matrix(rig.mount())})
        for name, rig in rigs.items()
    }
    settings = settings.model_copy(update=cameras)
    if "down" not in rigs:
        return _stages(settings, list(rigs)) | {"player": player}
    nodes = _stages(_with_folder(settings, "replay", out, overwrite, [bag])[0], list(rigs))
    return nodes | {PICKUP: nodes[PICKUP] | {"dry_run": True}, "player": player}


def _with_folder(
    settings: Settings, profile: str, out: Path | None, overwrite: bool, inputs: Sequence[Path] = ()
) -> tuple[Settings, str]:
    folder = (out or Path("runs") / f"{profile}-{time.strftime('%Y%m%d-%H%M%S')}").absolute()
    prepare_folder(folder, overwrite, RUN_FILES, inputs)
    pickup = settings.pickup.model_copy(update={"map_folder": str(folder)})
    return settings.model_copy(update={"pickup": pickup}), str(folder)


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
