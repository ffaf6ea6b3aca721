"""Scores a film map against the truth."""

from pathlib import Path
from typing import Any

import numpy as np

from fieldbot_core.values import Floats
from fieldbot_nav.pickup.store import query

MATCH_M = 0.1
"""An entry belongs to the nearest true scrap within this distance; otherwise it is false."""


def score_map(map_file: Path, truth: Floats, identities: Floats) -> dict[str, Any]:
    """`truth` holds, in `odom`, the scraps that the camera has passed over: those passed twice have two rows."""
    scraps, owners = np.unique(identities, return_inverse=True)
    entries, errors, false = np.zeros(len(scraps), int), [], 0
    for row in query(map_file, "SELECT x_m, y_m FROM scraps"):
        gaps = np.linalg.norm(truth - tuple(row), axis=1)
        if gaps.min(initial=np.inf) <= MATCH_M:
            entries[owners[gaps.argmin()]] += 1
            errors.append(gaps.min())
        else:
            false += 1
    return {
        "scraps": len(scraps),
        "mapped_once_share": round(float(np.mean(entries == 1)), 3) if len(truth) else None,
        "mapped_twice": int((entries > 1).sum()),
        "false_entries": false,
        "median_error_m": round(float(np.median(errors)), 4) if errors else None,
    }
