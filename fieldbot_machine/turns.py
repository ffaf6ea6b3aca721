"""Lets only a few threads do long work at a time. More would fight over Python and the cores, and all be late."""

import threading
from collections import deque


class Turns:
    """First come, first served: with a semaphore, the thread that has just left would be first in again."""

    def __init__(self, cores: int) -> None:
        self._cores, self._lock = cores, threading.Lock()
        self._members = self._free = 0
        self._line: deque[threading.Event] = deque()

    def join(self) -> "Turns":
        """Once for each thread, before any takes a turn. More than there are cores leave one core to other work."""
        self._members += 1
        self._free = self._members if self._members <= self._cores else max(self._cores - 1, 1)
        return self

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
