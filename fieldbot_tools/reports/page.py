"""`report.html`: one file that needs no network."""

import base64
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
from jinja2 import Environment, FileSystemLoader

from fieldbot_core.schema import flatten
from fieldbot_core.values import Pixels
from fieldbot_tools.reports import plots

_PLOTS = (
    ("track.csv", "The machine against the simulator's truth", plots.track_plot),
    ("lane.csv", "The lane as the camera saw it; gaps have no lane", plots.lane_plot),
    ("film.csv", "Film map", plots.film_plot),
)


def write_report(folder: Path, summary: dict[str, Any], stills: Sequence[Pixels]) -> None:
    template = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True).get_template(
        "report.html.j2"
    )
    page = template.render(
        title=summary["source"],
        notes=summary["notes"],
        figures={
            name: value for name, value in flatten(summary).items() if name not in ("source", "notes", "format_version")
        },
        plots=[
            (title, _text(plots.png(plot(folder / name)))) for name, title, plot in _PLOTS if (folder / name).exists()
        ],
        stills=[_text(cv2.imencode(".jpg", still, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()) for still in stills],
        settings=(folder / "config.yaml").read_text(encoding="utf-8"),
        has_video=(folder / "overlay.mp4").exists(),
    )
    (folder / "report.html").write_text(page, encoding="utf-8")


def _text(content: bytes) -> str:
    return base64.b64encode(content).decode()
