"""The answer to `GET /api/status`."""

import math
from dataclasses import asdict
from typing import Any

from fieldbot_core.field_settings import SteeringSettings
from fieldbot_core.values import Lane
from fieldbot_machine import topics
from fieldbot_machine.cab.heard import FRESH_S, Heard
from fieldbot_machine.cab.machine import Machine
from fieldbot_machine.ros.json_forms import status_tree
from fieldbot_nav.safety.gate import State, Status

_ANCHOR_FRESH_S = 3.0
_NO_CAUSE = status_tree(Status(State.DISENGAGED))


def status(machine: Machine, heard: Heard) -> dict[str, Any]:
    """`state` is `unknown` while the gate, or a fixed camera's detector, is silent."""
    age_s = heard.age_s(machine.pulse)
    said = heard.last(topics.STATUS) if machine.drives else _NO_CAUSE | {"state": "watching"}
    if age_s > FRESH_S or said is None:
        said = _NO_CAUSE | {"state": "unknown"}
    more = _driving(machine, heard) if machine.drives else {"events": heard.events}
    return {**said, "age_s": _rounded(age_s), **more}


def _driving(machine: Machine, heard: Heard) -> dict[str, Any]:
    pose, guidance, adjustment = heard.fresh(topics.ODOM), heard.fresh(topics.GUIDANCE), heard.adjustment
    lane = guidance and guidance.lane
    progress, anchor = heard.fresh(topics.PROGRESS), heard.fresh(topics.ANCHOR, _ANCHOR_FRESH_S)
    placed = heard.anchor.pose_in_map(pose) if pose and heard.anchor else pose
    place = placed and [_rounded(each) for each in (placed.x_m, placed.y_m, placed.yaw_rad)]
    return {
        "field": heard.field,
        "place": place if place and None not in place else None,
        "gnss_m": anchor and _rounded(anchor.accuracy_m),
        "progress": asdict(progress) if progress and machine.settings.field.turns != "stop" else None,
        "speed_m_s": pose and _rounded(pose.speed_m_s),
        "working_m_s": adjustment.speed_m_s,
        "nudge_m": adjustment.nudge_m,
        "line_left_m": lane and _rounded(_line_left_m(lane, machine.settings.steering) + adjustment.nudge_m),
    }


def _line_left_m(lane: Lane, steering: SteeringSettings) -> float:
    """From the point that steering keeps on the line."""
    return float(lane.y_at(steering.implement_x_m) - steering.implement_y_m)


def _rounded(value: float) -> float | None:
    return round(value, 3) if math.isfinite(value) else None
