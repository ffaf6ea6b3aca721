"""Plays a recording's pictures and odometry at their own pace, and none of its commands."""

import time
from pathlib import Path

from fieldbot_core.errors import InputError
from fieldbot_core.poses import Pose
from fieldbot_core.stages import WATCHING
from fieldbot_core.values import Frame
from fieldbot_machine.ros.dds import CAMERA_SEGMENT_MIB
from fieldbot_machine.ros.node import StageNode, run_node
from fieldbot_tools.nodes.sensors import SensorOutlets
from fieldbot_tools.recordings.events import Event, Unreadable
from fieldbot_tools.recordings.opening import open_recording, replayed_events, replayed_stages

_LINGER_S = 1.0
"""Time for discovery to finish before the first message, and for the stages after the last."""


class PlayerNode(StageNode):
    def __init__(self) -> None:
        super().__init__("player", ("bag", "profile"))
        if not self.own["bag"]:
            raise InputError("the player needs the parameter `bag`")
        self._recording = open_recording(Path(self.own["bag"]), self.own["profile"] or None, self.settings)
        self._events = replayed_events(self._recording, self.settings.replay.speed_m_s)
        self._sensors = SensorOutlets(
            self, replayed_stages(self._recording, self.own["profile"] or None, self.settings)
        )
        self._next: Event | None = next(self._events, None)
        self._played_s: float | None = None
        self._due_s = time.monotonic() + _LINGER_S
        self._started = False
        for note in self._recording.notes:
            self.get_logger().warning(note)
        self.every(0.002, self._play)

    def _play(self) -> None:
        now_s = time.monotonic()
        if not self._started and not self._sensors.heard:
            self._due_s = now_s + _LINGER_S
        if now_s < self._due_s:
            return
        self._started, self.done = True, self._next is None
        if self._next:
            self._send(self._next)
            self._next = next(self._events, None)
            stamp_s = _stamp(self._next)
            if self._next is None:
                self._due_s = now_s + _LINGER_S
            elif stamp_s is not None and self._played_s is not None:
                self._due_s += min(max(stamp_s - self._played_s, 0), 1)

    def _send(self, event: Event) -> None:
        if (stamp_s := _stamp(event)) is not None:
            self._played_s = max(stamp_s, self._played_s or 0)
            self._sensors.send_time(self._played_s)
        if isinstance(event, Pose):
            self._sensors.send_pose(event)
        elif isinstance(event, Frame):
            rig = self._recording.rigs[event.camera]
            self._sensors.send_shot(event, None if self.own["profile"] in WATCHING else rig.lens(event.picture.size))
        elif isinstance(event, Unreadable):
            self.get_logger().warning(f"skipped: {event.cause}")


def _stamp(event: Event | None) -> float | None:
    return event.picture.stamp_s if isinstance(event, Frame) else event.stamp_s if isinstance(event, Pose) else None


def main() -> None:
    run_node(PlayerNode, CAMERA_SEGMENT_MIB)
