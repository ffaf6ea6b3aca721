"""The few pictures of a run that go into its report, however long it turns out."""

import heapq

from fieldbot_core.values import Pixels

_COUNT = 6
_APART_S = 1.0


class Spread:
    """Evenly over the run."""

    def __init__(self) -> None:
        self.pictures: list[Pixels] = []
        self._stride = 1

    def wants(self, index: int) -> bool:
        return index % self._stride == 0

    def add(self, pixels: Pixels) -> None:
        self.pictures.append(pixels)
        if len(self.pictures) > _COUNT:
            self.pictures, self._stride = self.pictures[::2], 2 * self._stride


class Worst:
    """Of pictures close in time, only the worst."""

    def __init__(self) -> None:
        self._kept: list[tuple[float, float, Pixels]] = []

    @property
    def pictures(self) -> list[Pixels]:
        return [pixels for _, _, pixels in self._kept]

    def wants(self, badness: float, stamp_s: float) -> bool:
        rivals = [entry[0] for entry in self._kept if abs(entry[1] - stamp_s) < _APART_S]
        return badness > max([0, *rivals, *(entry[0] for entry in self._kept[_COUNT - 1 :])])

    def add(self, badness: float, stamp_s: float, pixels: Pixels) -> None:
        others = [entry for entry in self._kept if abs(entry[1] - stamp_s) >= _APART_S]
        self._kept = heapq.nlargest(_COUNT, [*others, (badness, stamp_s, pixels)], key=lambda entry: entry[0])
