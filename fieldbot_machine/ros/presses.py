"""Who holds a switch that several publishers share. ROS does not name a message's sender, but each numbers its own."""

from collections import Counter


class Presses:
    def __init__(self) -> None:
        self._pressed: Counter[int | None] = Counter()
        self._released: Counter[int] = Counter()
        """Each counts publishers by the number of their last message."""

    @property
    def held(self) -> bool:
        return self._pressed.total() > 0

    def add(self, pressed: bool, number: int | None) -> None:
        """A message that may be the next of a released or of a pressed publisher is put down to the released one."""
        if number is None:
            self._pressed[None] |= pressed
            return
        if self._released[number - 1]:
            self._released -= Counter([number - 1])
        else:
            self._pressed -= Counter([number - 1])
        if pressed:
            self._pressed[number] += 1
        else:
            self._released[number] += 1

    def follows_every_press(self, number: int | None) -> bool:
        return number is None or all(earlier is None or earlier < number for earlier in +self._pressed)

    def release_all(self) -> None:
        self._pressed.clear()
