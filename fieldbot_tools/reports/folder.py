"""An output folder is never overwritten silently."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from fieldbot_core.errors import InputError

RUN_FILES = (
    *("summary.json", "config.yaml", "lane.csv", "track.csv", "report.html", "overlay.mp4", "run.mcap", "run.partial"),
    *("film.csv", "film.geojson", "film.sqlite*", "film-*.sqlite*", "sensors"),
    *("events*.jsonl", "decisions*.jsonl", "snapshots/events-*.jpg", "snapshots/decisions-*.jpg"),
)


def check_file(file: Path, overwrite: bool) -> None:
    if file.exists() and not overwrite:
        raise InputError(f"{file} already exists; choose another name, or pass --overwrite")


def check_folder(folder: Path, overwrite: bool) -> None:
    if folder.is_dir() and any(folder.iterdir()) and not overwrite:
        raise InputError(f"{folder} is not empty; choose another folder, or pass --overwrite")


def prepare_folder(folder: Path, overwrite: bool, own: Sequence[str], inputs: Sequence[Path] = ()) -> None:
    """Creates the folder. With `overwrite`, it removes what matches the command's `own` patterns and nothing else."""
    check_folder(folder, overwrite)
    if folder.is_dir():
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
