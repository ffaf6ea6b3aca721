"""What shares the computer with the nodes in a benchmark: another program, and the requests of an open cab page."""

import http.client
import itertools
import multiprocessing
import os
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from fieldbot_tools.nodes.background import meanwhile

_SPELL_S = 0.03
"""The other program works for this long at a time."""
_STATUS_S, _PICTURES_EVERY, _MAP_EVERY = 0.1, 2, 10


@contextmanager
def other_program(share: float) -> Iterator[None]:
    """It takes that share of each core, at the usual priority."""
    context = multiprocessing.get_context("spawn")
    workers = [context.Process(target=_work, args=(share, os.getpid())) for _ in os.sched_getaffinity(0) if share]
    for worker in workers:
        worker.start()
    try:
        yield
    finally:
        for worker in workers:
            worker.kill()
            worker.join()


def _work(share: float, parent: int) -> None:
    """It makes up for time that it was denied."""
    start_s, used_s = time.monotonic(), time.process_time()
    for spell in itertools.takewhile(lambda _: os.getppid() == parent, itertools.count(1)):
        while time.process_time() - used_s < spell * _SPELL_S:
            pass
        time.sleep(max(start_s + spell * _SPELL_S / share - time.monotonic(), 0))


def page_requests(port: int, pictures: int) -> AbstractContextManager[None]:
    """As the page makes them. The browser itself would be on the tablet."""

    def ask(ended: threading.Event) -> None:
        link = http.client.HTTPConnection("127.0.0.1", port, timeout=5)
        for turn in itertools.count():
            due_s, paths = time.monotonic() + _STATUS_S, ["status"]
            paths += [f"pictures/{number}" for number in range(pictures) if turn % _PICTURES_EVERY == 0]
            paths += ["map"] * (turn % _MAP_EVERY == 0)
            for path in paths:
                link.request("GET", f"/api/{path}")
                link.getresponse().read()
            if ended.wait(due_s - time.monotonic()):
                break
        link.close()

    return meanwhile(ask)
