"""What the machine's steering and drive can do."""

import math

from fieldbot_core.settings import Settings, VehicleSettings
from fieldbot_core.values import Drive


def steering_angle(drive: Drive, vehicle: VehicleSettings) -> float:
    return math.atan(drive.curvature_per_m * vehicle.wheelbase_m)


def stopping_m(settings: Settings, speed_m_s: float, age_s: float) -> float:
    """How far the machine goes from the moment that an input of that age shows."""
    delay_s = max(age_s, 0) + settings.zones.reaction_s
    return speed_m_s * delay_s + speed_m_s**2 / (2 * settings.vehicle.body.braking_m_s2)


def speed_to_stop_within(distance_m: float, braking_m_s2: float, delay_s: float) -> float:
    return braking_m_s2 * (math.sqrt(delay_s**2 + 2 * max(distance_m, 0) / braking_m_s2) - delay_s)


def limited(wanted: Drive, last: Drive, elapsed_s: float, vehicle: VehicleSettings) -> Drive:
    """The nearest command to `wanted` that can follow `last`. Slowing down is never held back."""
    step = vehicle.accel_m_s2 * elapsed_s
    speed = min(max(wanted.speed_m_s, min(last.speed_m_s, 0) - step), max(last.speed_m_s, 0) + step)
    if vehicle.kind == "ackermann":
        angles = steering_angle(wanted, vehicle), steering_angle(last, vehicle)
        angle = _towards(*angles, vehicle.max_steer_rate_deg_s * elapsed_s, vehicle.max_steer_deg)
        return Drive(wanted.stamp_s, speed, math.tan(angle) / vehicle.wheelbase_m)
    rates = speed * wanted.curvature_per_m, last.yaw_rate_rad_s
    rate = _towards(*rates, vehicle.max_yaw_accel_deg_s2 * elapsed_s, vehicle.max_yaw_rate_deg_s)
    return Drive(wanted.stamp_s, speed, rate / speed if speed else 0.0)


def _towards(wanted_rad: float, last_rad: float, step_deg: float, limit_deg: float) -> float:
    step, limit = math.radians(step_deg), math.radians(limit_deg)
    return min(max(wanted_rad, last_rad - step, -limit), last_rad + step, limit)
