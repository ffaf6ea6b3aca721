"""Numbered jobs on the worker processes that also prepare training pictures."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rich.progress import track
from torch.utils.data import DataLoader, Dataset


@dataclass(frozen=True)
class Numbered(Dataset[Any]):
    make: Callable[[int], Any]

    def __getitem__(self, index: int) -> Any:
        return self.make(index)


def make_all(make: Callable[[int], Any], count: int, workers: int) -> list[Any]:
    """The results, in order. With no workers, this process does the work."""
    loader = DataLoader(Numbered(make), 16, sampler=range(count), num_workers=workers, collate_fn=list)
    return [made for batch in track(loader, "Making pictures", transient=True) for made in batch]
