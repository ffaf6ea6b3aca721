"""The machine's place in the frame of its pass, and how sure that is: a Kalman filter on odometry, rows and GNSS.

Beside x, y and yaw, it learns odometry's drift in heading and its error in distance. The last states are the slide
down a slope, in y for each metre, and the lean of the masks, which looks like it until the machine turns round.
"""

import math

import numpy as np

from fieldbot_core.poses import Pose
from fieldbot_core.settings import Settings
from fieldbot_core.values import Floats, Lane
from fieldbot_nav.field.frames import out_of, place, within
from fieldbot_nav.lanes.fit import RoadFit
from fieldbot_nav.lanes.sliding import SLOPING, likely_slide
from fieldbot_nav.lanes.tracker import corrected

_STATES = 7
_X, _Y, _YAW, _DRIFT, _SLIP, _SLIDE, _LEAN = range(_STATES)
_WANDER_PER_SLIP, _WANDER = 0.7, (0.0005, 2e-5, 2e-4, 2e-4, 5e-5)
"""Over one metre: of x and y, as the soil's grip changes, and of the other states."""
_ROW_WANDER_RAD, _USUAL_LEAN = 0.001, 0.003
_FIT_SPREAD, _FIT_LASTS_M = np.array([0.02, 0.004]), 1.5
"""What a fit's y and slope may be off by, beyond what it knows, and for how much driving such an error lasts."""
_UNSEEN_SLOPE = 0.015
"""More again, times the share of the view that shows no rows."""
_UNLIKELY, _IMPLAUSIBLE, _CLEAR_LEAD = 9.0, 16.0, 2 * math.log(100)
"""As squared standard deviations: three and four of them, and odds of 100 to 1."""
_LEAST_FIX_M, _LEAST_CELLS = 0.04, 12


class Reckoner:
    def __init__(self, settings: Settings, odometry: Pose) -> None:
        field, self._follow = settings.field, settings.lane.follow
        self._odometry, self._state, self._unseen_m = odometry, np.zeros(_STATES), _FIT_LASTS_M
        self._wander = np.array([*[_WANDER_PER_SLIP * field.odometry_slip] * 2, *_WANDER])
        spread = [0, 0, 0, math.radians(field.odometry_drift_deg_m), field.odometry_slip, 0, 0]
        self._covariance = np.diag(np.square(spread))
        self.doubt()

    @property
    def pose(self) -> Pose:
        return place(*self._state[:3].tolist())

    @property
    def aside_sd_m(self) -> float:
        return math.sqrt(self._covariance[_Y, _Y])

    @property
    def heading_sd_rad(self) -> float:
        return math.sqrt(self._covariance[_YAW, _YAW])

    def at(self, odometry: Pose) -> Pose:
        """The pose a moment later, with its speed."""
        return out_of(self.pose, within(self._odometry, odometry))

    def line(self) -> Lane:
        """The pass's line, as if it had been seen."""
        _, y_m, yaw, _, _, slide, _ = self._state.tolist()
        covariance = np.zeros((4, 4))
        covariance[:2, :2] = self._covariance[_Y : _YAW + 1, _Y : _YAW + 1]
        covariance[0, 0] += _FIT_SPREAD[0] ** 2 / 2  # A part of every fit's error in y is the same in all.
        return Lane(self._odometry.stamp_s, -y_m / math.cos(yaw), -yaw, 0.0, covariance, 0.0, slip=slide)

    def advance(self, odometry: Pose) -> None:
        step, self._odometry = within(self._odometry, odometry), odometry
        _, _, yaw, drift, slip, slide, _ = self._state.tolist()
        x_m, y_m = place(yaw_rad=yaw).to_odom(np.array([step.x_m, step.y_m])).tolist()
        driven_m = math.hypot(x_m, y_m)
        self._state[:3] += x_m * (1 - slip), y_m * (1 - slip) + slide * driven_m, step.yaw_rad - drift * step.x_m
        self._state[_YAW], self._unseen_m = math.remainder(self._state[_YAW], math.tau), self._unseen_m + driven_m
        change = np.eye(_STATES)
        change[:3, _YAW:_LEAN] += [[-y_m, 0, -x_m, 0], [x_m, 0, -y_m, driven_m], [0, -step.x_m, 0, 0]]
        self._covariance = change @ self._covariance @ change.T + np.diag(self._wander**2 * driven_m)

    def move_frame(self, frame: Pose) -> None:
        """To another pass's, which is given in this one and runs the same way or the opposite."""
        pose, sign = within(frame, self.pose), math.copysign(1, math.cos(frame.yaw_rad))
        signs = np.array([sign, sign, 1, 1, 1, sign, 1])
        self._state = np.array([pose.x_m, pose.y_m, pose.yaw_rad, *(self._state * signs)[_DRIFT:]])
        self._covariance *= np.outer(signs, signs)

    def put(self, pose: Pose, sd_m: float, sd_rad: float) -> None:
        self._state[:3] = pose.x_m, pose.y_m, pose.yaw_rad
        self._covariance[:3] = self._covariance[:, :3] = 0
        self._covariance[:3, :3] = np.diag([sd_m, sd_m, sd_rad]) ** 2

    def doubt(self) -> None:
        """What it has learned from pictures counts for little from now on."""
        for state, sd in ((_Y, 0.1), (_YAW, 0.03), (_SLIDE, SLOPING), (_LEAN, _USUAL_LEAN)):
            self._covariance[state] = self._covariance[:, state] = 0
            self._covariance[state, state] = sd**2
        self._state[_SLIDE:], self._has_weighed_slide = 0, False

    def put_on(self, lane: Lane) -> None:
        """The lane is the pass's line, wherever it bends."""
        pose = place(self._state[_X], -lane.offset_m * math.cos(lane.heading_rad), -lane.heading_rad)
        self.put(pose, *np.sqrt(lane.covariance.diagonal()[:2]).tolist())

    def add_place(self, pose: Pose, sd_m: float) -> None:
        """From GNSS, where no rows are in view. A place that odometry rules out is a jump, and is left aside."""
        surprise, sees = np.array([pose.x_m, pose.y_m]) - self._state[:2], np.eye(2, _STATES)
        noise = np.eye(2) * (sd_m**2 + _LEAST_FIX_M**2)
        if self._unseen_m >= _FIT_LASTS_M and self._misfit(surprise, sees, noise) < _IMPLAUSIBLE:
            self._correct(surprise, sees, noise)

    def recognises(self, fit: RoadFit) -> bool:
        """One road of the picture is the pass's line, and its neighbours are far less likely to be."""
        surprises, sees, noise = self._roads(fit)
        best, second = sorted(self._misfit(each, sees, noise) for each in surprises)[:2]
        road = fit.road_at(self.line().y_at(fit.x_m), self._follow)
        return best < _UNLIKELY and second - best > _CLEAR_LEAD and fit.cells_near(road) >= _LEAST_CELLS

    def add_rows(self, fit: RoadFit, after_turn: bool = False) -> None:
        """Straight ones. Along a row, a slight bend would pass for drift, so that is learned only from turns."""
        surprises, sees, noise = self._roads(fit)
        surprise = min(surprises, key=lambda each: self._misfit(each, sees, noise))
        news_m, self._unseen_m = min(max(self._unseen_m, 1e-3), _FIT_LASTS_M), 0.0
        self._covariance[_YAW, _YAW] += _ROW_WANDER_RAD**2 * news_m
        self._correct(surprise, sees, noise * _FIT_LASTS_M / news_m, [] if after_turn else [_X, _DRIFT, _SLIP])

    def weigh_slide(self) -> None:
        """Once, after the first row: most fields are level, so a small slide is probably none."""
        if not self._has_weighed_slide:
            self._has_weighed_slide, variance = True, self._covariance[_SLIDE, _SLIDE]
            slide, sd = likely_slide(self._state[_SLIDE], math.sqrt(variance))
            pull = self._covariance[_SLIDE] / variance
            self._state += pull * (slide - self._state[_SLIDE])
            self._covariance += np.outer(pull, pull) * (sd**2 - variance)

    def _roads(self, fit: RoadFit) -> tuple[Floats, Floats, Floats]:
        """For each of the three nearest to the line: the surprise in y and slope, if it is the line."""
        line = self.line()
        expected = np.array([line.y_at(fit.x_m), math.tan(line.heading_rad) + self._state[_LEAN]])
        roads = fit.road_at(expected[0], self._follow) + np.array([-1, 0, 1])
        sees = np.zeros((2, _STATES))
        sees[:, [_Y, _YAW, _LEAN]] = np.array([[-1, -fit.x_m, 0], [0, -1, 1]])
        surprises = fit.line[:2] - expected + np.outer(roads, [fit.spacing_m, 0])
        spread = _FIT_SPREAD + np.array([0, _UNSEEN_SLOPE * (1 - fit.view_share)])
        return surprises, sees, fit.covariance[:2, :2] + np.diag(spread**2)

    def _misfit(self, surprise: Floats, sees: Floats, noise: Floats) -> float:
        return float(surprise @ np.linalg.solve(sees @ self._covariance @ sees.T + noise, surprise))

    def _correct(self, surprise: Floats, sees: Floats, noise: Floats, kept: list[int] | None = None) -> None:
        gain, self._covariance = corrected(self._covariance, sees, noise, kept or [])
        self._state += gain @ surprise
