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
        """Made in the thread that works. `timed` is told how long other work held a picture up, and the time."""
        self._spinner, self._work, self._timed = spinner, work, timed
        self._own_clock = time.pthread_getcpuclockid(threading.get_ident())
        self._lock, self._since_s = threading.Lock(), 0.0
        self._waiting: Any = None

    def put(self, value: object) -> None:
        """From any thread."""
        with self._lock:
            if self._waiting is None:
                self._since_s = self._off_the_processor_s()
                self._spinner.create_task(self._take)
            self._waiting = value

    def _take(self) -> None:
        with self._lock:
            value, since_s, self._waiting = self._waiting, self._since_s, None
        self._work(value)
        self._timed(self._off_the_processor_s() - since_s, time.monotonic())

    def _off_the_processor_s(self) -> float:
        """A clock that stands while the thread works, so that a model that is merely slow counts for nothing."""
        return time.monotonic() - time.clock_gettime(self._own_clock)
