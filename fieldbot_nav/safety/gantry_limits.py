"""Whether a gantry can follow a trajectory, as a controller that joins its points with cubics would."""

import numpy as np

from fieldbot_core.pickup_settings import GantrySettings
from fieldbot_core.values import Trajectory
from fieldbot_nav.pickup.gantry_motion import time_from_anywhere

_ROUNDING_M, _TOLERANCE = 1e-6, 1.01
_JOINS_M = 0.002
_SHARES = np.linspace(0, 1, 9)[:, None, None]


def broken_limit(motion: Trajectory, last: Trajectory | None, gantry: GantrySettings) -> str | None:
    """The name of a limit that it breaks. `last` is what the head has been following, if that is known."""
    if motion.times_s[0] < 0 or (np.diff(motion.times_s) <= 0).any():
        return "order of times"
    if motion.velocities[-1].any():
        return "rest at the end"
    if not ((motion.positions[:, 2] >= 0) & (motion.positions[:, 2] <= 1)).all():
        return "gripper"
    if last is None:
        if motion.velocities[0].any() or motion.times_s[0] < time_from_anywhere(motion.positions[0, :2], gantry):
            return "start"
        return _broken_on_the_way(motion, gantry)
    position, velocity = last.at(motion.stamp_s)
    if motion.times_s[0] == 0:
        jump_m, jolt_m_s = (
            np.abs(each[:2]).max() for each in (motion.positions[0] - position, motion.velocities[0] - velocity)
        )
        return "start" if jump_m > _JOINS_M or jolt_m_s > 0.05 else _broken_on_the_way(motion, gantry)
    whole = Trajectory(
        motion.stamp_s,
        np.append(0, motion.times_s),
        np.vstack([position, motion.positions]),
        np.vstack([velocity, motion.velocities]),
    )
    return _broken_on_the_way(whole, gantry)


def _broken_on_the_way(motion: Trajectory, gantry: GantrySettings) -> str | None:
    first, last = (each[:, :2] for each in motion.accelerations())
    spans_s, start = np.diff(motion.times_s)[:, None], motion.velocities[:-1, :2]
    since_s, change = _SHARES * spans_s, _SHARES * (last - first)
    speeds = start + since_s * (first + change / 2)
    places = motion.positions[:-1, :2] + since_s * (start + since_s * (first / 2 + change / 6))
    places = np.vstack([places.reshape(-1, 2), motion.positions[:, :2]])
    reach = np.array([gantry.length_m, gantry.width_m]) / 2 + _ROUNDING_M
    if (np.abs(places - (gantry.x_m, gantry.y_m)) > reach).any():
        return "reach"
    # Messages round times to nanoseconds, which shows in the shortest cubics.
    if (np.abs(speeds) > gantry.speed_m_s * _TOLERANCE + _ROUNDING_M / spans_s).any():
        return "gantry.speed_m_s"
    if (np.maximum(np.abs(first), np.abs(last)) > gantry.accel_m_s2 * _TOLERANCE + _ROUNDING_M / spans_s**2).any():
        return "gantry.accel_m_s2"
    return None
