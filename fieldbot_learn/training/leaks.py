"""Public sets share pictures. One that is scored must not be trained on under another name."""

from collections.abc import Iterable

import cv2
import numpy as np

from fieldbot_core.values import Floats, Pixels

_SIDE, _SAME = 32, 0.985


class ScoredPictures:
    def __init__(self, pictures: Iterable[Pixels]) -> None:
        prints = [_print(pixels) for pixels in pictures]
        self._prints = np.reshape(prints + [each[:, ::-1] for each in prints], (-1, _SIDE**2))

    def __len__(self) -> int:
        return len(self._prints) // 2

    def include(self, pixels: Pixels) -> bool:
        """Also when it is stretched, mirrored or saved anew."""
        return bool((self._prints @ _print(pixels).ravel() > _SAME).any())


def _print(pixels: Pixels) -> Floats:
    grey = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
    small = cv2.resize(grey, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA).astype(np.float32)
    detail = small - cv2.blur(small, (7, 7))
    return np.asarray(detail / (np.linalg.norm(detail) + 1e-6))
