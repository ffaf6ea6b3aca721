"""A Dask client: processes on this host alone, or a cluster by its address."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from distributed import Client, LocalCluster

from fieldbot_core.errors import InputError


@contextmanager
def dask_client(scheduler: str | None, workers: int) -> Iterator[Any]:
    if scheduler is None:
        options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.CRITICAL}
        # Even without a dashboard, the scheduler serves HTTP, and by default to every host.
        private = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
        with (
            LocalCluster(n_workers=workers, threads_per_worker=1, scheduler_kwargs=private, **options) as cluster,
            Client(cluster) as client,
        ):
            yield client
        return
    try:
        client = Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {scheduler}: {error}") from error
    with client:
        yield client
