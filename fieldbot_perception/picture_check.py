"""Notices a camera that sends pictures but is not to be driven by."""

import math

import numpy as np

from fieldbot_core.causes import Cause, Reason
from fieldbot_core.values import Picture, Pixels

_FROZEN_S = 0.12
"""A driver may send a picture twice. No sensor is without noise for longer."""
_BLACK, _WHITE, _FLAT = 16, 250, 6
_BLINDED_SHARE = 0.6


class PictureCheck:
    def __init__(self, camera: str) -> None:
        self._camera = camera
        self._last_s, self._size = -math.inf, (0, 0)
        self._sample: Pixels = np.empty(0)
        self._repeated: Pixels | None = None
        """The last picture, if its sample was the same as the one before. Others are not kept: they are large."""
        self._changed_s = 0.0
        self._repeats = 0

    def fault(self, picture: Picture) -> Reason | None:
        last_s, size, self._last_s, self._size = self._last_s, self._size, picture.stamp_s, picture.size
        step = max(1, picture.size[0] // 48)
        sample, self._sample = self._sample, picture.pixels[::step, ::step].copy()
        is_alike = np.array_equal(sample, self._sample)
        if is_alike and (self._repeated is None or np.array_equal(self._repeated, picture.pixels)):
            self._repeats += 1
        else:
            self._changed_s, self._repeats = picture.stamp_s, 0
        self._repeated = picture.pixels if is_alike else None
        if size not in ((0, 0), picture.size):
            return Reason(Cause.CAMERA_RESIZED, self._camera, {"old": list(size), "new": list(picture.size)})
        cause = self._cause(picture, last_s)
        return Reason(cause, self._camera) if cause else None

    def _cause(self, picture: Picture, last_s: float) -> Cause | None:
        levels = np.sort(self._sample[..., 1], axis=None, kind="stable")
        darkest, dim, brightest = (int(levels[int(len(levels) * share)]) for share in (0.01, 1 - _BLINDED_SHARE, 0.99))
        if picture.stamp_s < last_s:
            return Cause.STAMPS_JUMPED
        if brightest < _BLACK:
            return Cause.CAMERA_BLACK
        if dim >= _WHITE:
            return Cause.CAMERA_BLINDED
        if brightest - darkest < _FLAT:
            return Cause.CAMERA_COVERED
        if self._repeats > 1 and picture.stamp_s - self._changed_s > _FROZEN_S:
            return Cause.CAMERA_FROZEN
        return None
