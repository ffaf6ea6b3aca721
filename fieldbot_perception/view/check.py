"""One camera's check: it pairs pictures, follows the ground between them, and names what is wrong."""

from collections.abc import Callable

import numpy as np

from fieldbot_core.camera import Camera
from fieldbot_core.causes import Cause, Reason
from fieldbot_core.poses import PoseHistory
from fieldbot_core.values import Flags, Floats, Picture, Pixels
from fieldbot_perception.view.blind_spots import BlindSpots, part_of
from fieldbot_perception.view.flow import Flow, Step
from fieldbot_perception.view.mount_filter import DELAY, MountFilter

_STEP_M, _STEP_S, _LONGEST_STEP_S = 0.15, 0.19, 0.6
_RANGE_M = 10.0
_GLARE = 235
_LEAST_CONTRAST = 0.16
"""Of the ground's brightest and darkest parts, as a share of the brightest."""


class ViewCheck:
    def __init__(
        self, name: str, camera: Camera, poses: PoseHistory, needs: Callable[[Floats], Flags], bonnet_share: float
    ) -> None:
        """`camera` is as the settings describe it. `needs` says which points on the ground must be seen."""
        self._name, self.camera, self._poses, self._flow = name, camera, poses, Flow(camera.lens)
        self.mount, self._spots = MountFilter(), BlindSpots()
        ground = camera.to_ground(self._flow.pixels)
        self._wanted = np.linalg.norm(ground - camera.position[:2], axis=1) < max(_RANGE_M, 4 * camera.position[2])
        self._wanted &= self._flow.pixels[:, 1] < camera.lens.height * (1 - bonnet_share)
        needed = self._wanted & needs(ground)
        self._needed = needed if needed.any() else self._wanted
        self._earlier: tuple[float, Pixels] | None = None
        self.has_looked = False
        self.blindness: Reason | None = None

    @property
    def is_clear(self) -> bool:
        return self._spots.is_clear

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
            for at_s in (start_s + self.mount.state[DELAY], end_s + self.mount.state[DELAY])
        )
        return Step.between(start, end) if start and end else None

    def _compare(self, earlier: Pixels, later: Pixels, step: Step) -> None:
        camera = self.mount.correction(self.camera).applied_to(self.camera)
        matches = self._flow.match(earlier, later, camera, step, self._wanted)
        agrees = self.mount.update(matches, camera, step)
        blind = self._spots.update(np.append(matches.indices[agrees], matches.earlier_indices[agrees]), self._needed)
        self.has_looked, self.blindness = True, self._explain(blind, later, step) if blind.any() else None

    def _explain(self, blind: Flags, small: Pixels, step: Step) -> Reason:
        is_whole = blind.sum() > 0.8 * self._needed.sum()
        details = {"part": "whole" if is_whole else part_of(blind)}
        if np.median(self._flow.brightness(small)[blind]) > _GLARE:
            return Reason(Cause.CAMERA_GLARE, self._name, details)
        if self._flow.has_detail(small)[blind].mean() > 0.3 and is_whole:
            return Reason(Cause.GROUND_MOTION, self._name)
        return Reason(Cause.CAMERA_COVERED, self._name) if is_whole else Reason(Cause.CAMERA_DIRTY, self._name, details)
