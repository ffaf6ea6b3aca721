"""The commands `replay` and `sim` as functions. Each imports its tools when called, so the import is quick."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fieldbot_core.config import load_settings
from fieldbot_core.schema import flatten

_Path = str | os.PathLike[str]


def replay(
    source: _Path,
    out: _Path,
    *,
    config: _Path | None = None,
    settings: Mapping[str, Any] | None = None,
    profile: str | None = None,
    overwrite: bool = False,
) -> dict[str, Any]:
    """Runs a bag, a video or a folder of pictures through the stages, writes the folder `out`, and returns its summary.

    `settings` override the file `config`, by dotted names or nested.
    """
    from fieldbot_tools import replay as replaying

    file = Path(config) if config else None
    return replaying.replay(
        Path(source), Path(out), load_settings(file, _overrides(settings)), profile, overwrite, file
    )


def simulate(
    scenario: str,
    out: _Path,
    *,
    seed: int | None = None,
    config: _Path | None = None,
    settings: Mapping[str, Any] | None = None,
    record: bool = False,
    overwrite: bool = False,
) -> dict[str, Any]:
    """Drives a simulated field, writes the folder `out`, and returns its summary. `record` adds a bag."""
    from fieldbot_tools import simulation

    file = Path(config) if config else None
    chosen = _overrides(settings) | {"sim.scenario": scenario} | ({} if seed is None else {"sim.seed": seed})
    return simulation.simulate(load_settings(file, chosen), Path(out), record, overwrite, file)


def _overrides(settings: Mapping[str, Any] | None) -> dict[str, Any]:
    flat = flatten(settings or {})
    return {name: os.fspath(value) if isinstance(value, os.PathLike) else value for name, value in flat.items()}
