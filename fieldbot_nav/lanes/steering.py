"""Pure pursuit along the lane. The gate applies the machine's limits to what this asks for."""

import math

from fieldbot_core.causes import Cause, Reason
from fieldbot_core.field_settings import SteeringSettings
from fieldbot_core.settings import Settings
from fieldbot_core.values import Drive, Lane
from fieldbot_nav.safety.limits import speed_to_stop_within

ROW_END = Reason(Cause.ROW_END)
ARRIVED_M = 0.05
_AIM_PER_DOUBT = 50


def misalignment(lane: Lane, steering: SteeringSettings) -> Reason | None:
    """At a larger angle, the wheels would cross the rows while the machine lines up."""
    if abs(math.degrees(lane.heading_rad)) <= steering.engage_within_deg:
        return None
    return Reason(Cause.NOT_LINED_UP, details={"heading_deg": steering.engage_within_deg})


def speed_before(remaining_m: float, settings: Settings) -> float:
    """The speed from which it slows gently to a stop within that distance."""
    slowing_m_s2 = min(settings.vehicle.accel_m_s2, settings.vehicle.body.braking_m_s2)
    return speed_to_stop_within(remaining_m, slowing_m_s2, settings.zones.reaction_s)


def cautious_aim_m(lane: Lane) -> float:
    """While the offset is unsure, it aims far ahead: a swerve to a line that is not there would end in the rows."""
    return _AIM_PER_DOUBT * math.sqrt(lane.covariance[0, 0])


def steer(
    lane: Lane, stamp_s: float, settings: Settings, top_m_s: float = math.inf, least_ahead_m: float = 0.0
) -> Drive | Reason:
    """`lane` is as seen from the machine's newest pose, and `stamp_s` is the time of its picture."""
    steering, body = settings.steering, settings.vehicle.body
    speed = min(steering.speed_m_s, top_m_s)
    if lane.ends:
        remaining_m = lane.seen_to_m - body.front_m - steering.row_end_m
        if remaining_m < ARRIVED_M:
            return ROW_END
        speed = min(speed, speed_before(remaining_m, settings))
    ahead_m = max(steering.min_lookahead_m, steering.lookahead_s * speed, least_ahead_m)
    # On a bend, a point ahead of or behind the axle runs outside the axle's path.
    aside_m = lane.y_at(ahead_m) - steering.implement_y_m + lane.curvature_per_m * steering.implement_x_m**2 / 2
    aside_m += steering.nudge_m - lane.slip * (ahead_m - steering.implement_x_m)
    return Drive(stamp_s, speed, float(2 * aside_m / (ahead_m**2 + aside_m**2)))
