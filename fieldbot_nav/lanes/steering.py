"""Pure pursuit along the lane. The gate applies the machine's limits to what this asks for."""

import math

from fieldbot_core.settings import SteeringSettings
from fieldbot_core.values import Drive, Halt, Lane

ROW_END = Halt("the row ends")
_ARRIVED_M = 0.05


def steer(lane: Lane, stamp_s: float, settings: SteeringSettings, braking_m_s2: float) -> Drive | Halt:
    """`lane` is as seen from the machine's newest pose, and `stamp_s` is the time of its picture."""
    speed = settings.speed_m_s
    if lane.ends:
        remaining_m = lane.seen_to_m - settings.row_end_m
        if remaining_m < _ARRIVED_M:
            return ROW_END
        speed = min(speed, math.sqrt(2 * braking_m_s2 * remaining_m))
    ahead_m = max(settings.min_lookahead_m, settings.lookahead_s * speed)
    # On a bend, a point ahead of or behind the axle runs outside the axle's path.
    aside_m = lane.y_at(ahead_m) - settings.implement_y_m + lane.curvature_per_m * settings.implement_x_m**2 / 2
    aside_m -= lane.slip * (ahead_m - settings.implement_x_m)
    return Drive(stamp_s, speed, float(2 * aside_m / (ahead_m**2 + aside_m**2)))
