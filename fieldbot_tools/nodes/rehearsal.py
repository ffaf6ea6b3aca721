"""The nodes `simulator` and `player`. They do what `fieldbot sim` and `replay` do, with the real nodes."""

import math
from contextlib import suppress
from functools import partial
from pathlib import Path

from fieldbot_core.errors import InputError
from fieldbot_machine.ros.dds import CAMERA_SEGMENT_MIB
from fieldbot_machine.ros.node import SettingsNode, ros_process
from fieldbot_tools.nodes.remote_runner import RemoteRunner
from fieldbot_tools.rehearsal_plans import PLANNED
from fieldbot_tools.replay import replay
from fieldbot_tools.reports.console import print_summary
from fieldbot_tools.simulation import simulate


def main(name: str) -> None:
    with ros_process(CAMERA_SEGMENT_MIB) as signals, suppress(KeyboardInterrupt):
        node = SettingsNode(name, ("out", "folder", "overwrite", "bag", "profile"))
        own, settings, printed = node.own, node.settings, [0]
        if not own["folder"]:
            raise InputError(f"start the {name} with its launch file, or with `fieldbot run`")

        def show(distance_m: float, length_m: float | None) -> None:
            if (driven_m := 10 * math.floor(distance_m / 10)) > printed[0]:
                printed[0] = driven_m
                node.get_logger().info(f"{driven_m} of {length_m:g} m")

        out, draft, overwrite = Path(own["out"]), Path(own["folder"]), bool(own["overwrite"])
        if name == "simulator":
            start = partial(RemoteRunner, node, signals, {})
            summary = simulate(settings, out, overwrite=overwrite, on_progress=show, start=start, draft=draft)
        else:
            start = partial(RemoteRunner, node, signals, PLANNED)
            summary = replay(
                Path(own["bag"]), out, settings, own["profile"] or None, overwrite, start=start, draft=draft
            )
        print_summary(summary, out)
