"""Which files of a folder Fieldbot wrote. Each result leaves a hidden list of them, with their checksums."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from fieldbot_core.files import replacing

LIST_FILE = ".fieldbot-files.json"
_RUN = ("summary.json", "config.yaml", "lane.csv", "track.csv", "report.html", "overlay.mp4", "run.mcap")
_FILM = ("film.csv", "film.geojson", "film.sqlite", "film.sqlite-wal", "film.sqlite-shm")
_DIGIT = "[0-9]"


class Result(BaseModel):
    names: list[str]
    """What its command was to write. Results that share a name are of one kind."""
    files: dict[str, str]
    """The SHA-256 of each, by its path in the folder."""


_RESULTS = TypeAdapter(list[Result])


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())


def checksum(file: Path) -> str:
    digest = hashlib.sha256()
    with file.open("rb") as stream:
        while block := stream.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def read_list(folder: Path) -> list[Result]:
    """A list that is missing or damaged claims nothing."""
    try:
        return _RESULTS.validate_json((folder / LIST_FILE).read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValidationError):
        return []


def write_list(folder: Path, results: list[Result]) -> None:
    with replacing(folder / LIST_FILE) as draft:
        draft.write_bytes(_RESULTS.dump_json(results, indent=1))


def earlier_files(folder: Path, names: Sequence[str]) -> tuple[set[Path], set[Path]]:
    """The files of earlier results of this kind: those that are as they were written, and those changed since."""
    results = [result for result in read_list(folder) if set(result.names) & set(names)]
    if not results:
        return {file for file in _unlisted(folder, names) if _lies_in(file, folder)}, set()
    written = {(folder / name, sha256) for result in results for name, sha256 in result.files.items()}
    present = {file for file, _ in written if _lies_in(file, folder)}
    unchanged = {file for file in present if (file, checksum(file)) in written}
    return unchanged, present - unchanged


def _lies_in(file: Path, folder: Path) -> bool:
    """Neither a link nor a list from elsewhere may lead out of the folder."""
    inside = file.is_relative_to(folder) and file.resolve() == folder.resolve() / file.relative_to(folder)
    return inside and file.is_file()


def _unlisted(folder: Path, names: Sequence[str]) -> Iterator[Path]:
    """Release 0.4.0 left no list, so its results are known by a file that only Fieldbot writes that way."""
    patterns: list[str] = []
    if "summary.json" in names and "format_version" in (summary := _keys(folder / "summary.json")):
        patterns += _RUN
        patterns += _FILM if "film" in summary or (folder / "film.csv").exists() else ()
        for log in {"events", "decisions"} & summary:
            patterns += [f"{log}.jsonl", f"{log}.1.jsonl", f"snapshots/{log}-{_DIGIT * 9}.jpg"]
        if (folder / "track.csv").exists() and (folder / "sensors/sensors.mcap").exists():
            patterns += ["sensors/sensors.mcap", "sensors/metadata.yaml"]
    if "scores.json" in names and "pictures" in _keys(folder / "scores.json"):
        patterns += ["scores.json", "box_sizes.png", f"mistakes/{_DIGIT * 2}-*.jpg", "feature_maps/*.png"]
    if "ranking.csv" in names and _start(folder / "ranking.csv").startswith("rank,"):
        patterns += ["ranking.csv", "best.yaml"]
    if "manifest.yaml" in names and _start(folder / "manifest.yaml").startswith("format_version: "):
        patterns += ["manifest.yaml", "model.onnx", "model-int8.onnx"]
    if "cutout-*.png" in names:
        patterns += [f"cutout-{_DIGIT * 4}.png"]
    if "overlays" in names and re.match(r'\[\]\n|\[\n \{\n  "file": .*\n  "label"', _start(folder / "detections.json")):
        patterns += ["detections.json", "overlays/*.jpg"]
    elif "overlays" in names:
        yield from _predicted_masks(folder)
    for pattern in patterns:
        yield from folder.glob(pattern)


def _predicted_masks(folder: Path) -> Iterator[Path]:
    """`predict` wrote each overlay just after its mask; a mask that is younger has been corrected."""
    for overlay in folder.glob("overlays/*.jpg"):
        mask = folder / "masks" / f"{overlay.stem}.png"
        if mask.is_file() and 0 <= overlay.stat().st_mtime - mask.stat().st_mtime < 2:
            yield from (mask, overlay)


def _start(file: Path) -> str:
    if not file.is_file():
        return ""
    with file.open(encoding="utf-8", errors="replace") as stream:
        return stream.read(1000)


def _keys(file: Path) -> set[str]:
    try:
        tree: Any = json.loads(file.read_bytes())
    except (OSError, ValueError):
        return set()
    return set(tree) if isinstance(tree, dict) else set()
