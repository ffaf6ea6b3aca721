"""A Kalman filter on what is wrong with a camera's mount and stamps, fed with how the ground moves in its pictures.

A plant's height only lengthens a point's motion. So motion across the predicted direction is trusted fully, and motion
along it as far as the ground has proved flat.
"""

import math
from statistics import median

import numpy as np

from fieldbot_core.camera import Camera
from fieldbot_core.values import Flags, Floats
from fieldbot_core.view import Correction
from fieldbot_perception.view.flow import Matches, Step, nearness

ROLL, PITCH, YAW, SCALE, DELAY, TURN = range(6)
"""`SCALE` is the logarithm of the ground's apparent speed over the predicted one. `DELAY` is from capture to stamp.
`TURN` is the share by which the pictures turn more than odometry does, which is -2 in a mirror.
"""
_KEPT = 8
"""Those six, and the roll and pitch by which the newest picture was shaken."""
_FIRST_SPREAD = np.array([0.05, 0.05, 0.05, 0.1, 0.15, 0.7])
_DRIFT_PER_M = np.array([0.001, 0.001, 0.001, 0.002, 0.0005, 0.03])
_LIMITS = np.array([0.5, 0.5, 0.5, 1.0, 0.5, 3.0])
_LEAST_SHAKE_RAD, _LEAST_SWERVE_RAD = 0.004, 0.001
_SLIP, _JOLT_M = 0.015, 0.001
_NOISE_PX = 0.25
_CORRELATED_POINTS = 4
_MIN_POINTS = 12
_X, _Y, _Z = np.eye(3)
_TURNS = np.cross(np.eye(3)[:, None], np.eye(3))
"""`vectors @ _TURNS` are the cross products of each axis with them; NumPy's own takes ten times as long."""


class MountFilter:
    def __init__(self) -> None:
        self.state = np.zeros(_KEPT)
        self._covariance = np.diag(np.append(_FIRST_SPREAD, [0.01, 0.01]) ** 2)
        self._shake_rad, self._swerve_rad, self._relief = 0.01, 0.002, 0.1
        """What has been usual lately: shake, turns that odometry misses, and the plants' share of the height."""

    @property
    def spread(self) -> Floats:
        return np.asarray(np.sqrt(np.diag(self._covariance)))

    @property
    def is_flat(self) -> bool:
        """Otherwise `SCALE` tells the plants' height rather than the camera's."""
        return self._relief < 0.05

    def correction(self, camera: Camera) -> Correction:
        roll, pitch, yaw = np.degrees(self.state[:SCALE]).tolist()
        height_m = float(camera.position[2]) * (math.exp(-self.state[SCALE]) - 1)
        return Correction(roll, pitch, yaw, height_m, float(self.state[DELAY]))

    def update(self, matches: Matches, camera: Camera, step: Step) -> Flags:
        """Returns which matches move as the ground or a plant on it would. `camera` and `step` have the correction."""
        misses, design, parallax = _linearise(matches, camera, step)
        noise = _NOISE_PX * matches.pixel_rad
        mean, covariance = self._prior(step)
        change = mean - np.append(self.state[:TURN], np.zeros(len(mean) - TURN))
        start, information, prior = change.copy(), np.linalg.inv(covariance), covariance
        if len(misses) < _MIN_POINTS:
            return np.zeros(len(misses), bool)
        effects, misses = design.reshape(-1, len(mean)), misses.ravel()
        sureness = 1 / (noise**2 + (parallax[:, None] * (self._relief, 0.005)) ** 2).ravel()
        believed = information @ start
        for slack in (16, 8, 4, 2, 1, 1):
            surprise = (misses - effects @ change) ** 2 * sureness
            trust = (1 + (surprise[::2] + surprise[1::2]) / (2 * slack) ** 2) ** -2
            weighted = effects.T * (trust.repeat(2) * sureness / _CORRELATED_POINTS)
            covariance = np.linalg.inv(weighted @ effects + information)
            change = covariance @ (weighted @ misses + believed)
        along, across = (misses - effects @ change).reshape(-1, 2).T
        tolerance = 4 * noise + 0.1 * parallax
        agrees = (
            (np.abs(across) < tolerance) & (along > -0.4 * parallax - tolerance) & (along < 2 * parallax + tolerance)
        )
        is_plausible = (np.abs(change - start) < 6 * np.sqrt(np.diag(prior)))[_KEPT:].all()
        if agrees.sum() >= max(_MIN_POINTS, len(agrees) / 2) and is_plausible:
            self._accept(
                mean + change - start,
                covariance,
                (along / np.maximum(parallax, 1e-9))[agrees & (parallax > 12 * noise)],
            )
        return np.asarray(agrees & is_plausible)

    def _prior(self, step: Step) -> tuple[Floats, Floats]:
        """What is kept; then the new picture's shake, and this step's own errors in turn, x, y and z."""
        slip_m = _JOLT_M + _SLIP * step.length_m
        fresh = [self._shake_rad] * 2 + [self._swerve_rad + 0.05 * abs(step.turn_rad), slip_m, slip_m, slip_m / 2]
        covariance = np.diag(np.append(np.zeros(_KEPT), fresh) ** 2)
        covariance[:_KEPT, :_KEPT] = self._covariance + np.diag(np.append(_DRIFT_PER_M**2 * step.length_m, [1e-8] * 2))
        return np.append(self.state, np.zeros(len(fresh))), covariance

    def _accept(self, state: Floats, covariance: Floats, heights: Floats) -> None:
        kept = [*range(len(_LIMITS)), _KEPT, _KEPT + 1]
        leap_s = state[DELAY] - self.state[DELAY]
        self.state, self._covariance = state[kept], covariance[np.ix_(kept, kept)]
        # Where the machine sets off, the delay's effect is far from linear, so a leap is not to be trusted yet.
        self._covariance[DELAY, DELAY] += leap_s**2
        self.state[: len(_LIMITS)] = self.state[: len(_LIMITS)].clip(-_LIMITS, _LIMITS)
        self._shake_rad = _usual(self._shake_rad, float(np.abs(self.state[-2:]).max()), _LEAST_SHAKE_RAD)
        self._swerve_rad = _usual(self._swerve_rad, state[_KEPT + 2], _LEAST_SWERVE_RAD)
        if len(heights) >= _MIN_POINTS:
            self._relief = _usual(self._relief, 1.5 * median(np.abs(heights).tolist()), 0.01, 0.4)


def _usual(usual: float, newest: float, least: float, share: float = 0.2) -> float:
    return max(math.sqrt((1 - share) * usual**2 + share * newest**2), least)


def _linearise(matches: Matches, camera: Camera, step: Step) -> tuple[Floats, Floats, Floats]:
    """Each point's miss along and across its predicted motion, how the state changes that, and the motion's size."""
    turn = camera.base_from_optical[:3, :3]
    rays, seen = matches.rays @ turn.T, matches.earlier_rays @ turn.T
    near, travel_m, predicted = nearness(rays, camera), step.travel_m(camera), step.earlier(rays, camera)
    length = np.linalg.norm(predicted, axis=1, keepdims=True)
    predicted = predicted / length
    heading = travel_m + 1e-6 * _X
    along = heading - predicted * (predicted @ heading)[:, None]
    along /= np.maximum(np.linalg.norm(along, axis=1, keepdims=True), 1e-12)
    axes = np.stack([along, np.einsum("ni,inj->nj", predicted, along @ _TURNS)], axis=1)

    spins = rays @ _TURNS
    swerve = spins[2] + near * (camera.position @ _TURNS[2])
    tilts = -near * (travel_m @ _TURNS)[:, None] - spins[..., 2:] * (near > 0) / camera.position[2] * travel_m
    earlier = -near * _X * step.speed_change_m_s - swerve * step.turn_rate_change_rad_s
    effects = [*tilts, near * travel_m, earlier, swerve * step.turn_rad, *-spins[:2], *spins[:2], swerve]
    design = axes @ (np.stack([*effects, near * _X, near * _Y, near * _Z], axis=-1) / length[..., None])
    return (axes @ (seen - predicted)[..., None])[..., 0], design, (near / length)[:, 0] * (along @ travel_m)
