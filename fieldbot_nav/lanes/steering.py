"""Pure pursuit along the lane. The gate applies the machine's limits to what this asks for."""

import math

from fieldbot_core.causes import Cause, Reason
from fieldbot_core.field_settings import SteeringSettings
from fieldbot_core.settings import Settings
from fieldbot_core.values import Drive, Lane
from fieldbot_nav.safety.limits import speed_to_stop_within

ROW_END = Reason(Cause.ROW_END)
_ARRIVED_M = 0.05


def misalignment(lane: Lane, steering: SteeringSettings) -> Reason | None:
    """At a larger angle, the wheels would cross the rows while the machine lines up."""
    if abs(math.degrees(lane.heading_rad)) <= steering.engage_within_deg:
        return None
    return Reason(Cause.NOT_LINED_UP, details={"heading_deg": steering.engage_within_deg})


def steer(lane: Lane, stamp_s: float, settings: Settings) -> Drive | Reason:
    """`lane` is as seen from the machine's newest pose, and `stamp_s` is the time of its picture."""
    steering, body = settings.steering, settings.vehicle.body
    speed = steering.speed_m_s
    if lane.ends:
        remaining_m = lane.seen_to_m - body.front_m - steering.row_end_m
        if remaining_m < _ARRIVED_M:
            return ROW_END
        slowing_m_s2 = min(settings.vehicle.accel_m_s2, body.braking_m_s2)
        speed = min(speed, speed_to_stop_within(remaining_m, slowing_m_s2, settings.zones.reaction_s))
    ahead_m = max(steering.min_lookahead_m, steering.lookahead_s * speed)
    # On a bend, a point ahead of or behind the axle runs outside the axle's path.
    aside_m = lane.y_at(ahead_m) - steering.implement_y_m + lane.curvature_per_m * steering.implement_x_m**2 / 2
    aside_m += steering.nudge_m - lane.slip * (ahead_m - steering.implement_x_m)
    return Drive(stamp_s, speed, float(2 * aside_m / (ahead_m**2 + aside_m**2)))
