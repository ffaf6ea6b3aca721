"""Lets only a few threads do long work at a time. More would fight over Python and the cores, and all be late."""

import threading
from collections import deque


class Turns:
    """First come, first served: with a semaphore, the thread that has just left would be first in again."""

    def __init__(self, at_a_time: int) -> None:
        self._free, self._lock = at_a_time, threading.Lock()
        self._line: deque[threading.Event] = deque()

    def __enter__(self) -> None:
        with self._lock:
            if self._free:
                self._free -= 1
                return
            self._line.append(called := threading.Event())
        called.wait()

    def __exit__(self, *_: object) -> None:
        with self._lock:
            if self._line:
                self._line.popleft().set()
            else:
                self._free += 1
