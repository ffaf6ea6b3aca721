"""Numbers from a run's CSV files."""

import csv
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from fieldbot_core.values import Floats


def read_columns(path: Path, names: Sequence[str]) -> Floats:
    with path.open(encoding="utf-8") as file:
        values = np.fromiter((float(row[name] or "nan") for row in csv.DictReader(file) for name in names), float)
    return values.reshape(-1, len(names)).T
