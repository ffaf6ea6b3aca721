"""An output folder is never overwritten silently."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from fieldbot_core.errors import InputError

RUN_FILES = (
    *("summary.json", "config.yaml", "lane.csv", "track.csv", "report.html", "overlay.mp4", "run.mcap", "run.partial"),
    *("film.csv", "film.geojson", "film.sqlite*", "film-*.sqlite*", "sensors"),
)


def prepare_folder(folder: Path, overwrite: bool, own: Sequence[str], inputs: Sequence[Path] = ()) -> None:
    """Creates the folder. With `overwrite`, it removes what matches the command's `own` patterns and nothing else."""
    if folder.is_dir() and any(folder.iterdir()):
        if not overwrite:
            raise InputError(f"{folder} is not empty; choose another folder, or pass --overwrite")
        old = [path.resolve() for pattern in own for path in folder.glob(pattern)]
        if clash := [path for path in inputs if any(path.resolve().is_relative_to(other) for other in old)]:
            raise InputError(f"overwriting {folder} would delete the input {clash[0]}; choose another folder")
        clear_folder(folder, own)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot create the folder {folder}: {error.strerror}") from error


def clear_folder(folder: Path, own: Sequence[str]) -> None:
    for path in [path for pattern in own for path in folder.glob(pattern)]:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()
