"""`film/boxes` and `odom` in; the film map and requests for the tool out."""

import os
import time
from functools import partial
from pathlib import Path
from typing import Any

from fieldbot_core.errors import InputError
from fieldbot_core.values import Halt
from fieldbot_machine.nodes.camera_feed import CameraFeed
from fieldbot_machine.nodes.pose_feed import pose_feed
from fieldbot_machine.nodes.requests import RequestOutlet
from fieldbot_machine.ros import incoming, outgoing
from fieldbot_machine.ros.markers import markers
from fieldbot_machine.ros.node import STREAM, StageNode, run_node
from fieldbot_machine.ros.topics import FIX
from fieldbot_nav.pickup.picker import Picker
from fieldbot_nav.pickup.tool import TICK_S
from fieldbot_nav.safety.gate import PICKUP

_MARKERS_EVERY_S = 0.25


class PickupNode(StageNode):
    def __init__(self) -> None:
        super().__init__(PICKUP, ("dry_run", "paced"))
        self._down = CameraFeed(self, "film")
        name = f"film-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.sqlite"
        self._picker = Picker(self.settings, pose_feed(self), Path(self.settings.pickup.map_folder).expanduser() / name)
        self.health.values["map_file"] = self._picker.store.path.absolute()
        self._engaged_s: float | None = None
        self._requests, self._markers = RequestOutlet(self, PICKUP, self.own["paced"]), self.outlet("film/map")
        self._tool = {kind: self.outlet(f"{PICKUP}/{kind}") for kind in incoming.TOOL_COMMANDS}
        self.listen("film/boxes", self._on_boxes)
        self.listen("engaged", self._on_engaged)
        self.listen("pick/succeeded", partial(self._on_result, True))
        self.listen("pick/failed", partial(self._on_result, False))
        self.listen(self.settings.gnss.topic, self._on_fix, STREAM, FIX)
        self.health.need("film/boxes")
        self.create_timer(TICK_S, self.guarded("planner", self._tick))
        self.every(_MARKERS_EVERY_S, self._send_markers)

    def on_fault(self, source: str, error: InputError) -> None:
        self._requests.send(Halt(str(error)))

    def close(self) -> None:
        self._picker.close()

    def _on_boxes(self, message: Any) -> None:
        self._picker.add_boxes(incoming.boxes(message), self._down.camera(message.header.frame_id), self.now_s)
        self._send_request()

    def _on_engaged(self, message: Any) -> None:
        self._engaged_s = time.monotonic() if message.data else None

    def _on_result(self, success: bool, message: Any) -> None:
        self._picker.planner.report(incoming.target(message), success)

    def _on_fix(self, message: Any) -> None:
        if fix := incoming.fix(message):
            self._picker.add_fix(fix)

    def _tick(self) -> None:
        frames = self.settings.frames
        engaged = self._engaged_s is not None and time.monotonic() - self._engaged_s < self.settings.gate.max_age_s
        for command in self._picker.tick(self.now_s, engaged or bool(self.own["dry_run"])):
            kind, message = outgoing.tool_command(command, frames.odom, frames.base)
            self._tool[kind].send(message)
        self._send_request()
        self.health.values |= {
            "scraps nearby": len(self._picker.map.scraps),
            "pictures without odometry": self._picker.unplaced,
        }

    def _send_request(self) -> None:
        fault = next(iter(self.health.faults.values()), None)
        self._requests.send(Halt(fault) if fault else self._picker.request)

    def _send_markers(self) -> None:
        if self._markers.wanted:
            self._markers.send(markers(self._picker.map.scraps, self.now_s, self.settings.frames.odom))


def main() -> None:
    run_node(PickupNode)
