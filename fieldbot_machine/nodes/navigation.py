"""`road/mask` and `odom` in; the lane and a request to the gate out."""

from typing import Any

from fieldbot_core.errors import InputError
from fieldbot_core.values import Halt
from fieldbot_machine.nodes.camera_feed import CameraFeed
from fieldbot_machine.nodes.pose_feed import pose_feed
from fieldbot_machine.nodes.requests import RequestOutlet
from fieldbot_machine.ros import outgoing
from fieldbot_machine.ros.images import mask_from_message
from fieldbot_machine.ros.node import NEWEST, StageNode, run_node
from fieldbot_nav.lanes.navigator import Navigator
from fieldbot_nav.safety.gate import NAVIGATION


class NavigationNode(StageNode):
    def __init__(self) -> None:
        super().__init__(NAVIGATION)
        self._front = CameraFeed(self, "road")
        self._navigator = Navigator(self.settings, pose_feed(self))
        self._offset, self._path = self.outlet("road/offset"), self.outlet("road/path")
        self._requests = RequestOutlet(self, NAVIGATION)
        self.listen("road/mask", self._on_mask, NEWEST)
        self.health.need("road/mask")

    def on_fault(self, source: str, error: InputError) -> None:
        self._requests.send(Halt(str(error)))

    def _on_mask(self, message: Any) -> None:
        mask = mask_from_message(message)
        guidance = self._navigator.update(mask, self._front.camera(message.header.frame_id))
        self._requests.send(guidance.request)
        header = outgoing.header(message.header.stamp, self.settings.frames.base)
        if guidance.lane:
            self._offset.send(outgoing.offset(header, guidance.lane))
        if self._path.wanted:
            self._path.send(outgoing.path(header, guidance.lane))
        self.health.values["age (s)"] = f"{self.now_s - mask.stamp_s:.3f}"


def main() -> None:
    run_node(NavigationNode)
