"""Notices a camera that sends pictures but is not to be driven by."""

import numpy as np

from fieldbot_core.values import Picture, Pixels

_FROZEN_S = 0.12
"""A driver may send a picture twice. No sensor is without noise for longer."""
_BLACK, _WHITE, _FLAT = 16, 250, 6
_BLINDED_SHARE = 0.6


class PictureCheck:
    def __init__(self, camera: str) -> None:
        self._camera = camera
        self._last: Picture | None = None
        self._sample: Pixels = np.empty(0)
        self._changed_s = 0.0
        self._repeats = 0

    def fault(self, picture: Picture) -> str | None:
        last, self._last = self._last, picture
        step = max(1, picture.size[0] // 48)
        sample, self._sample = self._sample, picture.pixels[::step, ::step].copy()
        if last and np.array_equal(sample, self._sample) and np.array_equal(last.pixels, picture.pixels):
            self._repeats += 1
        else:
            self._changed_s, self._repeats = picture.stamp_s, 0
        cause = self._cause(picture, last)
        return cause and f"the {self._camera} camera {cause}"

    def _cause(self, picture: Picture, last: Picture | None) -> str | None:
        levels = np.sort(self._sample[..., 1], axis=None, kind="stable")
        darkest, dim, brightest = (int(levels[int(len(levels) * share)]) for share in (0.01, 1 - _BLINDED_SHARE, 0.99))
        if last and last.size != picture.size:
            return f"changed its size from {last.size[0]}x{last.size[1]} to {picture.size[0]}x{picture.size[1]}"
        if last and picture.stamp_s < last.stamp_s:
            return "has stamps that jumped back"
        if brightest < _BLACK:
            return "is black"
        if dim >= _WHITE:
            return "is blinded"
        if brightest - darkest < _FLAT:
            return "shows nothing; is it covered?"
        if self._repeats > 1 and picture.stamp_s - self._changed_s > _FROZEN_S:
            return "is frozen on one picture"
        return None
