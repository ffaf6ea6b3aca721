"""The film map as RViz markers."""

from collections.abc import Iterable

from fieldbot_machine.ros import outgoing
from fieldbot_nav.pickup.scrap import Scrap, State

COLOURS = {
    State.WAITING: (1.0, 0.8, 0.1),
    State.PICKED: (0.1, 0.65, 0.25),
    State.OUT_OF_REACH: (0.55, 0.55, 0.55),
    State.TOO_LATE: (0.9, 0.4, 0.1),
    State.TOOL_BUSY: (0.6, 0.3, 0.8),
    State.INHIBITED: (0.2, 0.5, 0.9),
    State.FAILED: (0.85, 0.1, 0.1),
}
_CYLINDER = 3
_LIFETIME_S = 1.0
"""Markers expire, so one that has left the map needs no message to delete it."""


def markers(scraps: Iterable[Scrap], stamp_s: float, odom_frame: str) -> outgoing.Fields:
    found = [
        {
            "header": outgoing.header(stamp_s, odom_frame),
            "ns": "film",
            "id": scrap.id,
            "type": _CYLINDER,
            "pose": outgoing.pose(*scrap.centre),
            "scale": dict.fromkeys("xy", max(sum(scrap.size_m) / 2, 0.04)) | {"z": 0.01},
            "color": dict(zip("rgba", (*COLOURS[scrap.state], 1.0), strict=True)),
            "lifetime": outgoing.time(_LIFETIME_S),
            "text": scrap.state.value,
        }
        for scrap in scraps
    ]
    return {"markers": found}
