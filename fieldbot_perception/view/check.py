"""One camera's check: it pairs pictures, follows the ground between them, and names what is wrong."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fieldbot_core.camera import Camera
from fieldbot_core.causes import Cause, Reason
from fieldbot_core.poses import PoseHistory
from fieldbot_core.values import Flags, Floats, Picture, Pixels
from fieldbot_perception.view.blind_spots import BlindSpots, part_of
from fieldbot_perception.view.flow import Flow, Shrunk, Step
from fieldbot_perception.view.mount_filter import DELAY, MountFilter

_STEP_M, _STEP_S, _LONGEST_STEP_S = 0.15, 0.19, 0.6
_ROLLING_M, _RANGE_M = 0.05, 10.0
_FAILURES, _LEAST_SHARE = 3, 0.12
_LEAST_OVERLAP = 0.25
_GLARE = 235


@dataclass(frozen=True)
class Demands:
    """What a camera's job asks of its view."""

    needs: Callable[[Floats], Flags]
    """Which points on the ground must be seen."""
    contrast: float
    """The least span of brightness, as a share of the brightest."""
    bonnet_share: float
    motion: bool
    """The ground must also move as odometry says."""


class ViewCheck:
    def __init__(self, name: str, camera: Camera, poses: PoseHistory, demands: Demands) -> None:
        """`camera` is as the settings describe it."""
        self._name, self.camera, self._poses, self._flow = name, camera, poses, Flow(camera.lens)
        self.mount, self._spots = MountFilter(), BlindSpots()
        ground = camera.to_ground(self._flow.pixels)
        self._wanted = np.linalg.norm(ground - camera.position[:2], axis=1) < max(_RANGE_M, 4 * camera.position[2])
        self._wanted &= self._flow.pixels[:, 1] < camera.lens.height * (1 - demands.bonnet_share)
        needed = self._wanted & demands.needs(ground)
        self._needed = needed if needed.any() else self._wanted
        self._earlier: tuple[float, Shrunk] | None = None
        self._demands, self._failures = demands, _FAILURES
        """In how many pairs, on end, the picture as a whole has failed."""
        self.has_looked = self.is_clear = self._moved_wrongly = False
        self.blindness: Reason | None = None

    def is_due(self, captured_s: float) -> bool:
        """The ground must have moved by some pixels, unless the machine stands."""
        if self._earlier is None or not 0 <= captured_s - self._earlier[0] < _STEP_S:
            return True
        step = self._step(self._earlier[0], captured_s)
        return step is not None and step.length_m >= _STEP_M

    def add(self, picture: Picture) -> None:
        """Its stamp is the time of capture by the settings."""
        small, earlier = self._flow.shrink(picture.pixels), self._earlier
        self._earlier = picture.stamp_s, small
        if not self._needed.any():
            self.has_looked, self.blindness = True, Reason(Cause.NO_GROUND, self._name)
        elif earlier and (step := self._step(earlier[0], picture.stamp_s)):
            self._compare(earlier[1], small, step)

    def _step(self, start_s: float, end_s: float) -> Step | None:
        """The newest picture's odometry may still be on its way."""
        if (newest := self._poses.latest) is None or not 0 < end_s - start_s < _LONGEST_STEP_S:
            return None
        start, end = (
            newest.after(at_s - newest.stamp_s) if 0 < at_s - newest.stamp_s < _LONGEST_STEP_S else self._poses.at(at_s)
            for at_s in (start_s - self.mount.state[DELAY], end_s - self.mount.state[DELAY])
        )
        return Step.between(start, end) if start and end else None

    def _compare(self, earlier: Shrunk, later: Shrunk, step: Step) -> None:
        camera = self.mount.correction(self.camera).applied_to(self.camera)
        matches = self._flow.match(earlier, later, camera, step, self._wanted)
        if matches.overlap < _LEAST_OVERLAP:  # Pictures were lost between them. That proves nothing either way.
            self.is_clear = False
            return
        follows = np.zeros_like(self._needed)
        agrees = self.mount.update(matches, camera, step) if self._demands.motion else np.s_[:]
        follows[matches.indices[agrees]] = follows[matches.earlier_indices[agrees]] = True
        changes = self._flow.changes(earlier, later)
        self._spots.update(follows | changes)
        fault = self._whole_fault(follows, changes, later.grey)
        if step.length_m >= _ROLLING_M:
            is_proven = fault is Cause.GROUND_MOTION and self._failures + 1 >= _FAILURES
            self._moved_wrongly = is_proven or (self._moved_wrongly and bool(fault))
        elif self._moved_wrongly:  # A standstill proves nothing.
            fault = fault or Cause.GROUND_MOTION
        self._failures = (self._failures + 1) * bool(fault)
        self.has_looked, self.is_clear = True, not fault and not self._spots.among(self._needed, 2).any()
        self.blindness = Reason(fault, self._name) if fault and self._failures >= _FAILURES else None
        if not self.blindness and (blind := self._spots.among(self._needed)).any():
            cause = Cause.CAMERA_GLARE if self._is_white(later.grey, blind) else Cause.CAMERA_DIRTY
            self.blindness = Reason(cause, self._name, {"part": part_of(blind)})

    def _whole_fault(self, follows: Flags, changes: Flags, small: Pixels) -> Cause | None:
        if (follows | changes)[self._needed].mean() < _LEAST_SHARE:
            return Cause.CAMERA_GLARE if self._is_white(small, self._needed) else Cause.CAMERA_COVERED
        if self._demands.motion and follows[self._needed].mean() < _LEAST_SHARE:
            return Cause.GROUND_MOTION
        levels = np.sort(small[::6, ::6], axis=None, kind="stable")
        darkest, brightest = (int(levels[round((len(levels) - 1) * share)]) for share in (0.02, 0.98))
        return Cause.CAMERA_DUST if brightest - darkest < self._demands.contrast * brightest else None

    def _is_white(self, small: Pixels, points: Flags) -> bool:
        return bool(np.median(self._flow.brightness(small)[points]) > _GLARE)
