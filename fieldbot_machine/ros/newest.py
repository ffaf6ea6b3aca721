"""A queue of depth one in front of slow work."""

import threading
import time
from collections.abc import Callable
from typing import Any


class Newest:
    """The events executor queues an event for every picture, so a slow model would never get to the timers.

    Here a picture only replaces the last, and the work joins the end of the queue, behind its odometry.
    """

    def __init__(self, spinner: Any, work: Callable[[Any], None], timed: Callable[[float, float], None]) -> None:
        """`timed` is told since when the work had been waiting, and when it was done."""
        self._spinner, self._work, self._timed = spinner, work, timed
        self._lock, self._since_s = threading.Lock(), 0.0
        self._waiting: Any = None

    def put(self, value: object) -> None:
        """From any thread."""
        with self._lock:
            if self._waiting is None:
                self._since_s = time.monotonic()
                self._spinner.create_task(self._take)
            self._waiting = value

    def _take(self) -> None:
        with self._lock:
            value, since_s, self._waiting = self._waiting, self._since_s, None
        self._work(value)
        self._timed(since_s, time.monotonic())
