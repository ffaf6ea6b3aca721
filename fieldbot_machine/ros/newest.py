"""A queue of depth one for each kind of picture, in front of a node's slow work."""

import threading
import time
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

from fieldbot_machine.turns import Turns

Work = Callable[[Any], None]


class Newest:
    """The events executor queues an event for every picture, so a slow model would never get to the timers.

    Here a picture only replaces the last, and the work joins the end of the queue, behind its odometry.
    """

    def __init__(self, spinner: Any, timed: Callable[[float, float], None], turn: Turns | None = None) -> None:
        """Made in the thread that works. `timed` is told how long other work held the pictures up, and the time."""
        self._spinner, self._timed, self._turn = spinner, timed, turn
        self._own_clock = time.pthread_getcpuclockid(threading.get_ident())
        self._lock, self._since_s = threading.Lock(), 0.0
        self._waiting: dict[Work, Any] = {}
        self._has_begun = False

    def put(self, work: Work, picture: object) -> None:
        """From any thread."""
        with self._lock:
            if not self._waiting:
                self._since_s = self._off_the_processor_s()
                self._spinner.create_task(self._take)
            self._waiting[work] = picture

    def _take(self) -> None:
        # The first picture has its model compiled, and would keep the others from starting.
        turn, self._has_begun = self._turn if self._has_begun else None, True
        with turn or nullcontext():
            with self._lock:
                waiting, since_s, self._waiting = self._waiting, self._since_s, {}
            for work, picture in waiting.items():
                work(picture)
                # Each result is a sign of life, so the next picture's wait counts from here.
                last_s, since_s = since_s, self._off_the_processor_s()
                self._timed(since_s - last_s, time.monotonic())

    def _off_the_processor_s(self) -> float:
        """A clock that stands while the thread works, so that a model that is merely slow counts for nothing."""
        return time.monotonic() - time.clock_gettime(self._own_clock)
