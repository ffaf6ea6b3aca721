"""Jobs side by side: on the worker processes that also prepare training pictures, or in threads."""

import os
import warnings
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

from rich.progress import track
from torch.utils.data import DataLoader, Dataset

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class _Numbered(Dataset[Any]):
    make: Callable[[int], Any]

    def __getitem__(self, index: int) -> Any:
        return self.make(index)


def in_threads(job: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """For work that OpenCV does, such as decoding. Readers change the warning filters, so those are put back."""
    with warnings.catch_warnings(), ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as pool:
        return list(pool.map(job, items))


def batches_of(make: Callable[[int], Any], numbers: range, size: int, workers: int, **options: Any) -> DataLoader[Any]:
    """The workers are forked, whatever Python's default: they share the decoded pictures, and nothing is pickled."""
    context = "fork" if workers else None
    return DataLoader(
        _Numbered(make), size, sampler=numbers, num_workers=workers, multiprocessing_context=context, **options
    )


def make_all(make: Callable[[int], Any], count: int, workers: int) -> list[Any]:
    """The results, in order. With no workers, this process does the work."""
    batches = batches_of(make, range(count), 16, workers, collate_fn=list)
    return [made for batch in track(batches, "Making pictures", transient=True) for made in batch]
