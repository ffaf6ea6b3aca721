"""An orderly end on Ctrl-C, SIGTERM or a closed terminal."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

END_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@contextmanager
def end_signals() -> Iterator[list[int]]:
    """Collects those that arrive. Afterwards the process is ending anyway, and they are ignored."""
    arrived: list[int] = []
    for number in END_SIGNALS:
        signal.signal(number, lambda number, _: arrived.append(number))
    try:
        yield arrived
    finally:
        for number in END_SIGNALS:
            signal.signal(number, signal.SIG_IGN)
