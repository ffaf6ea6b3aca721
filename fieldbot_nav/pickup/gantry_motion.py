"""Moves from rest to rest, within each axis's speed and acceleration."""

import numpy as np

from fieldbot_core.pickup_settings import GantrySettings
from fieldbot_core.values import Floats, Trajectory

_DELIVERY_S = 0.05
"""What a trajectory is given to reach the controller."""
_HOLD_S = 60.0


def move_time(start: Floats, ends: Floats, settings: GantrySettings) -> Floats:
    distance = np.abs(ends - start).max(axis=-1)
    peak = np.minimum(settings.speed_m_s, np.sqrt(distance * settings.accel_m_s2))
    return np.asarray(distance / np.maximum(peak, 1e-9) + peak / settings.accel_m_s2)


def move(now_s: float, start: Floats, end: Floats, settings: GantrySettings) -> Trajectory:
    """A straight line, with a trapezoid of speed on the axis that has further to go."""
    distance, duration = float(np.abs(end - start).max()), float(move_time(start, end, settings))
    ramp = min(settings.speed_m_s / settings.accel_m_s2, duration / 2)
    times = np.concatenate(
        [np.linspace(0, ramp, 5), np.linspace(duration - ramp, duration, 5)[int(2 * ramp >= duration - 1e-6) :]]
    )
    speeds = settings.accel_m_s2 * np.minimum(times, duration - times)
    travelled = np.concatenate([[0], np.cumsum(np.diff(times) * (speeds[1:] + speeds[:-1]) / 2)])
    direction = np.append(end - start, 0) / distance
    return Trajectory(now_s, times, np.append(start, 0) + np.outer(travelled, direction), np.outer(speeds, direction))


def grip(now_s: float, place: Floats, settings: GantrySettings, wait_s: float = 0.0) -> Trajectory:
    times = wait_s + np.array([0, settings.grip_s, settings.grip_s + settings.cycle_s])
    return Trajectory(now_s, times, np.array([[*place, closed] for closed in (0, 1, 0)]), np.zeros((3, 3)))


def time_from_anywhere(place: Floats, settings: GantrySettings) -> float:
    """How long one cubic must take to get there within the limits, from rest anywhere in reach."""
    reach = np.array([settings.length_m, settings.width_m]) / 2
    distance = float((np.abs(place - (settings.x_m, settings.y_m)) + reach).max())
    return max(1.5 * distance / settings.speed_m_s, (6 * distance / settings.accel_m_s2) ** 0.5)


def home(now_s: float, settings: GantrySettings) -> Trajectory:
    """A single point, so that the controller starts from wherever the head truly is."""
    middle = np.array([settings.x_m, settings.y_m])
    arrival_s = time_from_anywhere(middle, settings) + 4 * _DELIVERY_S
    return Trajectory(now_s, np.array([arrival_s]), np.append(middle, 0)[None], np.zeros((1, 3)))


def brake(motion: Trajectory, now_s: float, settings: GantrySettings) -> Trajectory | None:
    """Leaves the motion when the command can have arrived, and brakes as hard as is allowed.

    It then rests for long, because a controller drops a trajectory that has ended by the time it arrives.
    On the way home the head's place is unknown, so that gentle move is left to end by itself.
    """
    if len(motion.times_s) == 1:
        return None
    knots_s = motion.stamp_s + motion.times_s - now_s
    times = [0.0, *knots_s[(knots_s > 1e-4) & (knots_s < _DELIVERY_S - 1e-4)], _DELIVERY_S]
    positions, velocities = (list(each) for each in zip(*(motion.at(now_s + each) for each in times), strict=True))
    braking_s = max(float(np.abs(velocities[-1][:2]).max()) / settings.accel_m_s2, 0.001)
    rest = positions[-1] + velocities[-1] * (braking_s / 2, braking_s / 2, 0)
    positions, velocities = [*positions, rest, rest], [*velocities, np.zeros(3), np.zeros(3)]
    return Trajectory(
        now_s,
        np.array([*times, _DELIVERY_S + braking_s, _HOLD_S]),
        np.array(positions),
        np.array(velocities) * (1, 1, 0),
    )
