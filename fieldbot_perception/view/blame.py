"""Decides how much of a camera's measured error is real, and whether it is the camera's or the wheels'."""

import math
from collections.abc import Sequence
from statistics import median

import numpy as np

from fieldbot_core.camera import Camera
from fieldbot_core.causes import Cause, Reason
from fieldbot_core.view import Correction, Slip
from fieldbot_core.view_settings import ViewSettings
from fieldbot_perception.view.mount_filter import DELAY, PITCH, ROLL, SCALE, TURN, YAW, MountFilter

_LEAST = np.array([*np.radians([0.8, 1.0, 0.9]), 0.022, 0.02])
"""By state. Plants and noise alone can seem to be that much."""
_SURE_SPREADS = np.array([3.5, 3.5, 3.5, 3.5, 2.0])
_MAX_HEIGHT_SHARE, _MAX_DELAY_S = 0.15, 0.45
_SLOWEST, _FASTEST = math.log(0.6), math.log(2.2)
"""Of the ground's apparent speed: wheels may spin, and a canopy is nearer than the ground."""


def shared_slip(filters: Sequence[MountFilter]) -> Slip | None:
    """What all cameras see alike is the wheels' doing. One camera cannot tell."""
    sure = [each.state for each in filters if each.spread[YAW] < _LEAST[YAW] / 2]
    if len(sure) < 2:
        return None
    yaws, scales = np.array(sure)[:, [YAW, SCALE]].T
    along, aside = 1 - math.exp(min(scales.max(), 0)), -float(median([0, yaws.min(), yaws.max()]))
    return Slip(along * _share(along, _LEAST[SCALE]), aside * _share(aside, _LEAST[YAW] / 2))


def correction(own: MountFilter, camera: Camera, slip: Slip | None, maps: bool, settings: ViewSettings) -> Correction:
    """`maps` says that it is a film camera. Another is never raised, which would place people further off."""
    errors, least = own.state[:TURN].copy(), np.maximum(_LEAST, _SURE_SPREADS * own.spread[:TURN])
    if slip:
        errors[[YAW, SCALE]] += slip.aside, -math.log(1 - slip.along)
    elif not maps:
        least[YAW] = max(least[YAW], math.radians(settings.max_slip_deg))
    if not maps:
        least[DELAY] *= 2
    real = errors * [_share(*pair) for pair in zip(errors, least, strict=True)]
    ahead, _, up = camera.base_from_optical[:3, 2]
    if not real[YAW] and abs(ahead) > 0.5:  # A camera that looks down and rolls about its own axis also turns.
        real[YAW] = median([0, errors[YAW], real[ROLL] * up / ahead])
    if not own.is_flat or (real[SCALE] < 0 and not maps):
        real[SCALE] = 0
    roll, pitch, yaw = np.degrees(real[:SCALE]).clip(-settings.max_angle_deg, settings.max_angle_deg).round(1).tolist()
    height_m = camera.position[2] * np.clip(math.exp(-real[SCALE]) - 1, -_MAX_HEIGHT_SHARE, _MAX_HEIGHT_SHARE)
    delay_s = np.clip(real[DELAY], -_MAX_DELAY_S, _MAX_DELAY_S)
    return Correction(roll + 0.0, pitch + 0.0, yaw + 0.0, round(float(height_m), 3), round(float(delay_s), 3))


def beyond_correction(
    name: str, own: MountFilter, slip: Slip | None, maps: bool, settings: ViewSettings
) -> Reason | None:
    sure = np.sign(own.state) * np.maximum(np.abs(own.state) - 1.5 * own.spread, 0)
    if own.state[TURN] + 2 * own.spread[TURN] < -1:
        return Reason(Cause.CAMERA_MIRRORED, name)
    axis = max((ROLL, PITCH, YAW), key=lambda each: abs(sure[each]))
    if math.degrees(abs(sure[axis])) > settings.max_angle_deg:
        details = {"axis": ("roll", "pitch", "yaw")[axis], "degrees": round(abs(math.degrees(own.state[axis])))}
        return Reason(Cause.CAMERA_MOVED, name, details)
    height_share = math.exp(-sure[SCALE]) * (1 - (slip.along if slip else 0)) - 1
    if not _SLOWEST < sure[SCALE] < _FASTEST or (maps and own.is_flat and abs(height_share) > _MAX_HEIGHT_SHARE):
        return Reason(Cause.GROUND_SPEED, name, {"share": round(math.exp(own.state[SCALE]), 1)})
    return None


def is_suspect(own: MountFilter, settings: ViewSettings) -> bool:
    """It may soon prove beyond correction."""
    angles, spreads = np.degrees(np.abs(own.state[:SCALE])), np.degrees(own.spread[:SCALE])
    is_far_off = (angles > settings.max_angle_deg / 2) & (angles + spreads > settings.max_angle_deg) & (spreads > 0.5)
    return bool(own.state[TURN] < -0.5 or is_far_off.any())


def _share(error: float, least: float) -> float:
    """From none of it to all, so that a correction does not flicker."""
    return min(max(5 * (abs(error) / least - 1), 0), 1)
