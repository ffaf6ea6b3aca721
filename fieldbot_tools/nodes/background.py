"""Work that goes on in a thread for as long as a `with` block lasts."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager


@contextmanager
def meanwhile(work: Callable[[threading.Event], None]) -> Iterator[None]:
    """`work` must return once its event is set. If it has failed, the block's end raises its error."""
    ended = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(work, ended)
        try:
            yield
        finally:
            ended.set()
    running.result()
