"""Moves from rest to rest, within each axis's speed and acceleration."""

import numpy as np

from fieldbot_core.settings import GantrySettings
from fieldbot_core.values import Floats, Trajectory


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
