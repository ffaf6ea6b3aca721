"""Follows one lane from frame to frame: a Kalman filter on offset, slope and curvature in `base_link`.

A fourth state is the sideways slip that odometry does not see, as on a slope.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fieldbot_core.field_settings import LaneSettings
from fieldbot_core.poses import Pose, turn_between
from fieldbot_core.values import Floats, Lane
from fieldbot_nav.lanes.fit import RoadFit, shift_along
from fieldbot_nav.lanes.sliding import SLOPING, likely_slide

_FIRST_SPREAD = np.array([10.0, 1.0, 0.001, SLOPING])
"""Rows are taken as nearly straight at first: a bend, carried back to the axle, would magnify one picture's noise."""
_ROUGH_SPREAD = np.array([0.15, 0.04, *_FIRST_SPREAD[2:]])
_DRIFT_PER_M = np.array([0.013, 0.0015, 0.0005, 0.0005])
_DRIFT_PER_S = np.array([0.004, 0.0015, 0.0, 0.0])
_DRIFT_PER_S_WITHOUT_ODOMETRY = np.array([0.12, 0.06, 0.004, 0.0])
_SHARP_CONTRAST, _DISTRUST_PER_CONTRAST = 0.57, 45
"""Where the model draws the roads faintly, it also guesses at their direction, and all of them agree in the guess."""
_ROLLING_M = 0.006
"""A fit cannot see the camera's rolling in its y."""
_LEAN_SHARE = 0.3
_ASIDE_M = 0.012
"""All masks of a field may lie this far aside, which no number of them shows."""
_MAX_JUMP = 0.3
"""A fit further from the tracked lane than this many spacings might be of the next lane."""
_MOST_DOUBT = 0.2
"""In spacings: no lane is taken up whose offset has a larger standard deviation, for the wheels might meet the rows."""
_SURELY_BENT = 3
_MAX_SWING = 0.2
_FRESH_VIEW_M = 0.25
_LINE = np.eye(3, 4)
"""Takes the state to its offset, slope and curvature."""


def moved(lane: Lane, start: Pose, end: Pose) -> Lane:
    """The lane that was seen from `start`, as seen from `end`."""
    ahead_m, aside_m = start.to_base(np.array([end.x_m, end.y_m])).tolist()
    direction = math.atan(math.tan(lane.heading_rad) + lane.curvature_per_m * ahead_m)
    heading = direction - turn_between(start, end)
    shift = np.eye(4)
    shift[:3, :3], shift[0, 3] = shift_along(ahead_m), -ahead_m
    drift = _DRIFT_PER_M**2 * abs(ahead_m) + _DRIFT_PER_S**2 * abs(end.stamp_s - start.stamp_s)
    return replace(
        lane,
        stamp_s=end.stamp_s,
        offset_m=float(lane.y_at(ahead_m) - aside_m - lane.slip * ahead_m) * math.cos(direction) / math.cos(heading),
        heading_rad=heading,
        covariance=shift @ lane.covariance @ shift.T + np.diag(drift),
        seen_to_m=lane.seen_to_m - ahead_m,
    )


def corrected(covariance: Floats, sees: Floats, noise: Floats, kept: Sequence[int] = ()) -> tuple[Floats, Floats]:
    """Kalman's gain for a measurement, and the covariance after it. The `kept` states stay as they are."""
    gain = covariance @ sees.T @ np.linalg.inv(sees @ covariance @ sees.T + noise)
    if kept:
        gain[list(kept)] = 0
    keep = np.eye(len(covariance)) - gain @ sees
    return gain, keep @ covariance @ keep.T + gain @ noise @ gain.T


class LaneTracker:
    def __init__(self, settings: LaneSettings) -> None:
        self._settings = settings
        self._lane: Lane | None = None
        self._pose: Pose | None = None
        self._seen_s = 0.0
        self._blind_m = self._fit_x_m = 0.0
        self.measured = False
        """The last picture showed the lane; otherwise it was carried on by odometry."""
        self.at_row_end = False
        """When the lane was last seen, its end was in view."""

    @property
    def has_lane(self) -> bool:
        return self._lane is not None

    def forget(self) -> None:
        self._lane, self.measured = None, False

    def take_up(self, lane: Lane, stamp_s: float, pose: Pose) -> None:
        """Follows this lane, whether or not it is the nearest."""
        self._lane = replace(lane, stamp_s=stamp_s, covariance=np.diag(_ROUGH_SPREAD**2))
        self._pose, self._seen_s, self._blind_m = pose, stamp_s, 0.0

    def doubt(self) -> None:
        """Keeps to the same lane, and learns it afresh."""
        if self._lane:
            self._lane = replace(self._lane, curvature_per_m=0.0, slip=0.0, covariance=np.diag(_ROUGH_SPREAD**2))

    def update(self, stamp_s: float, fit: RoadFit | None, pose: Pose | None, carry: bool = False) -> Lane | None:
        """A lane that is lost gives None at least once before another is taken up. With `carry`, none is lost."""
        tracked, has_odometry = self._lane, bool(pose and self._pose)
        expected = self._predict(tracked, stamp_s, pose) if tracked else None
        self._pose = pose
        if tracked and (stamp_s < tracked.stamp_s or (expected and abs(expected.heading_rad) > 1)):
            self.forget()
            return None
        seen = self._correct(expected, fit, stamp_s) if fit else None
        self.measured = seen is not None
        if fit and seen:
            self._lane, self._seen_s, self._blind_m, self.at_row_end = seen, stamp_s, 0.0, seen.ends
            self._fit_x_m = fit.x_m
            return _likeliest(seen, fit.x_m)
        blind = self._blind_m > self._settings.max_blind_m or stamp_s - self._seen_s > self._settings.max_blind_s
        self._lane = None if blind and not carry else expected
        return _likeliest(self._lane, self._fit_x_m) if self._lane and has_odometry else None

    def _predict(self, lane: Lane, stamp_s: float, pose: Pose | None) -> Lane:
        if pose and self._pose:
            self._blind_m += math.hypot(pose.x_m - self._pose.x_m, pose.y_m - self._pose.y_m)
            return moved(lane, self._pose, pose)
        drift = _DRIFT_PER_S_WITHOUT_ODOMETRY**2 * abs(stamp_s - lane.stamp_s)
        return replace(lane, stamp_s=stamp_s, covariance=lane.covariance + np.diag(drift))

    def _correct(self, expected: Lane | None, fit: RoadFit, stamp_s: float) -> Lane | None:
        to_fit = shift_along(fit.x_m) @ _LINE
        if expected:
            state = np.array(
                [expected.offset_m, math.tan(expected.heading_rad), expected.curvature_per_m, expected.slip]
            )
            covariance = expected.covariance
        else:  # The nearest lane is the one that passes closest to the rear axle.
            state, covariance = _first_guess(fit)
        predicted = to_fit @ state
        road = fit.road_at(predicted[0], self._settings.follow)
        surprise = fit.line + np.array([road * fit.spacing_m, 0, 0]) - predicted
        seen_to_m, ends = fit.extent(road)
        if expected and (
            abs(surprise[0]) > _MAX_JUMP * fit.spacing_m or abs(surprise[1]) > _MAX_SWING or not seen_to_m
        ):
            return None
        if not expected and not fit.is_convincing(road):
            return None
        # From one spot, every picture shows the same slant and bend of the same plants, which must not add up.
        repeats = _FRESH_VIEW_M / max(self._blind_m, _FRESH_VIEW_M / 1000) if expected and self._pose else 1
        gain, covariance = corrected(covariance, to_fit, _noise(fit, max(repeats, 1)))
        if not expected and covariance[0, 0] > (_MOST_DOUBT * fit.spacing_m) ** 2:
            return None
        offset, slope, curvature, slip = (state + gain @ surprise).tolist()
        return Lane(stamp_s, offset, math.atan(slope), curvature, covariance, seen_to_m, ends, slip)


def _first_guess(fit: RoadFit) -> tuple[Floats, Floats]:
    """Only as much of a bend is believed as noise cannot explain."""
    doubt = _SURELY_BENT * math.sqrt(fit.covariance[2, 2])
    bend = fit.line[2] - np.clip(fit.line[2], -doubt, doubt)
    spread = _FIRST_SPREAD + np.array([0, 0, abs(bend) / 2, 0])
    return np.array([0, fit.line[1] - bend * fit.x_m, bend, 0]), np.diag(spread**2)


def _noise(fit: RoadFit, repeats: float) -> Floats:
    contrasts, (y, slope, curvature) = fit.contrast[fit.support], fit.covariance.diagonal().tolist()
    faintness = max(_SHARP_CONTRAST - float(contrasts.sum()) / len(contrasts), 0)
    distrust = repeats * (1 + _DISTRUST_PER_CONTRAST * faintness) ** 2
    return np.diag([y + _ROLLING_M**2, slope * distrust, curvature * distrust])


def _likeliest(lane: Lane, x_m: float) -> Lane:
    """The filter allows for a slope, but most fields are level. So a small slip is probably none.

    What looked like one was chance, or a lean of this field's masks, which turns the lane about `x_m`.
    """
    variance = lane.covariance[3, 3]
    slip, _ = likely_slide(lane.slip, math.sqrt(variance))
    by_chance, by_lean = lane.covariance[3, :3] / variance, np.array([-x_m, 1, 0])
    change = (slip - lane.slip) * (by_chance + _LEAN_SHARE * (by_lean - by_chance))
    offset_m, heading_rad, curvature_per_m = change.tolist()
    return replace(
        lane,
        offset_m=lane.offset_m + offset_m,
        heading_rad=lane.heading_rad + heading_rad,
        curvature_per_m=lane.curvature_per_m + curvature_per_m,
        covariance=lane.covariance + np.diag([_ASIDE_M**2, 0, 0, 0]),
        slip=slip,
    )
