"""A run's report and the comparison of two runs: each one file that needs no network."""

import base64
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
from jinja2 import Environment, FileSystemLoader

from fieldbot_core.errors import InputError
from fieldbot_core.schema import flatten, read_tree
from fieldbot_core.values import Pixels
from fieldbot_learn.labels.json_files import read_json
from fieldbot_tools.reports import plots
from fieldbot_tools.reports.verdict import meaning, verdict

_MOST_ROWS = 50
_LISTS = ("stops", "slowdowns", "refusals")
_PLOTS = (
    ("way.csv", "The way from above; bold where the tool was down", plots.way_plot),
    ("track.csv", "The machine against the simulator's truth", plots.track_plot),
    ("lane.csv", "The lane as the camera saw it; gaps have no lane", plots.lane_plot),
    ("film.csv", "Film map", plots.film_plot),
)


def write_report(folder: Path, summary: dict[str, Any], stills: Sequence[Pixels], worst: Sequence[Pixels]) -> None:
    interruptions = sorted(
        ((name[:-1], entry) for name in ("stops", "slowdowns") for entry in summary.get(name, ())),
        key=lambda pair: pair[1]["stamp_s"],
    )
    page = render(
        "report.html.j2",
        title=summary["source"],
        notes=summary["notes"],
        verdict=verdict(summary),
        interruptions=interruptions[:_MOST_ROWS],
        more=max(len(interruptions) - _MOST_ROWS, 0),
        refusals=[each for each in summary.get("refusals", ()) if each["seconds"] >= 0.5],
        figures={name: value for name, value in _figures(summary).items() if name not in _LISTS},
        meaning=meaning,
        plots=_plots([folder]),
        worst=list(map(_jpeg, worst)),
        stills=list(map(_jpeg, stills)),
        settings=(folder / "config.yaml").read_text(encoding="utf-8"),
        has_video=(folder / "overlay.mp4").exists(),
    )
    (folder / "report.html").write_text(page, encoding="utf-8")


def write_comparison(folders: Sequence[Path], file: Path) -> dict[str, list[Any]]:
    """Returns the figures and settings that differ, with each run's value."""
    if lacking := [folder for folder in folders if not (folder / "summary.json").is_file()]:
        raise InputError(f"{lacking[0]} is not the folder of a run: it has no summary.json")
    figures = _side_by_side([_figures(read_json(folder / "summary.json")) for folder in folders])
    settings = _side_by_side([flatten(read_tree(folder / "config.yaml")) for folder in folders])
    changed = {name: values for name, values in settings.items() if values[0] != values[1]}
    names = plots.run_names(folders)
    tables = {"Figures": figures, "Settings that differ": changed}
    page = render("comparison.html.j2", title=" and ".join(names), names=names, tables=tables, plots=_plots(folders))
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(page, encoding="utf-8")
    return {name: values for name, values in figures.items() if values[0] != values[1]} | changed


def _side_by_side(runs: Sequence[dict[str, Any]]) -> dict[str, list[Any]]:
    return {name: [run.get(name) for run in runs] for each in runs for name in each}


def _figures(summary: dict[str, Any]) -> dict[str, Any]:
    figures = {
        name: value for name, value in flatten(summary).items() if name not in ("source", "notes", "format_version")
    }
    for name in _LISTS:
        if figures.get(name):
            counts = Counter(entry["reason"] for entry in figures[name])
            figures[name] = "; ".join(f"{count}× {reason}" for reason, count in counts.most_common())
    return figures


def _plots(folders: Sequence[Path]) -> list[tuple[str, str]]:
    return [
        (title, as_text(plots.png(plot(files))))
        for name, title, plot in _PLOTS
        if (files := [folder / name for folder in folders if (folder / name).exists()])
    ]


def render(template: str, **values: Any) -> str:
    return (
        Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True)
        .get_template(template)
        .render(values)
    )


def _jpeg(pixels: Pixels) -> str:
    return as_text(cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes())


def as_text(content: bytes) -> str:
    return base64.b64encode(content).decode()
