"""Messages for ros2_control's stock controllers."""

from typing import Any

from fieldbot_core.settings import Settings
from fieldbot_core.values import Valves
from fieldbot_machine.drivers.values import Joints
from fieldbot_machine.ros import outgoing
from fieldbot_nav.safety.tool_gate import MAX_COMMAND_AGE_S


def valve_trajectory(valves: Valves, settings: Settings) -> outgoing.Fields:
    """For `joint_trajectory_controller` without interpolation, which gives out the point that it is heading for.

    It ends with the valves closed, so they close when commands cease. A forward controller would hold them open.
    """
    state = outgoing.tool_command(valves, settings.frames)
    wanted, closed = state["position"], [0.0] * len(valves.open)
    steps = ((0.0, wanted), (MAX_COMMAND_AGE_S, wanted), (MAX_COMMAND_AGE_S + 0.05, closed))
    points = [{"positions": positions, "time_from_start": outgoing.time(time_s)} for time_s, positions in steps]
    return {"header": state["header"], "joint_names": state["name"], "points": points}


def joints(message: Any) -> Joints:
    """A JointState may leave its positions out."""
    return Joints(dict(zip(message.name, message.position, strict=False)))
