"""Spreads work on pictures over the cores. OpenCV and the networks let other threads run meanwhile."""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar, cast

import cv2

_MOST_THREADS = 4
"""Each holds a picture, and what is made of it."""
_KEPT_BYTES = 16 << 20
T = TypeVar("T")
R = TypeVar("R")


@contextmanager
def many_pictures() -> Iterator[None]:
    """For work that has threads of its own. OpenCV's would only spin and take their cores."""
    # Once glibc has freed a block of this size, it keeps smaller ones for reuse. Fresh pages cost as much as decoding.
    bytes(_KEPT_BYTES)
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        yield
    finally:
        cv2.setNumThreads(threads)


def one_for_each_thread(make: Callable[[], T]) -> Callable[[], T]:
    """A model runs one picture at a time. The first is made at once, so that a bad one is refused before any work."""
    unused, own = [make()], threading.local()

    def mine() -> T:
        if not hasattr(own, "made"):
            try:
                own.made = unused.pop()
            except IndexError:
                own.made = make()
        return cast(T, own.made)

    return mine


@contextmanager
def mapped(work: Callable[[T], R], items: Iterable[T]) -> Iterator[Iterator[R]]:
    """Gives the results in order, and takes only a few items ahead of them. No work goes on after the block."""
    threads = min(os.cpu_count() or 1, _MOST_THREADS)
    pool = ThreadPoolExecutor(threads)

    def results() -> Iterator[R]:
        coming: deque[Future[R]] = deque()
        for item in items:
            coming.append(pool.submit(work, item))
            if len(coming) > 2 * threads:
                yield coming.popleft().result()
        yield from (each.result() for each in coming)

    with many_pictures():
        try:
            yield results()
        finally:
            pool.shutdown(cancel_futures=True)


@contextmanager
def read_ahead(items: Generator[T, None, None], count: int) -> Iterator[Iterator[T]]:
    """One other thread keeps that many items ready. An error is raised in its turn."""
    with many_pictures(), ThreadPoolExecutor(1) as pool:
        coming = deque(pool.submit(next, items, None) for _ in range(count))

        def taken() -> Iterator[T]:
            while (item := coming.popleft().result()) is not None:
                coming.append(pool.submit(next, items, None))
                yield item

        try:
            yield taken()
        finally:
            for each in coming:
                each.cancel()
            pool.submit(items.close)  # SQLite's connections end in the thread that opened them.
