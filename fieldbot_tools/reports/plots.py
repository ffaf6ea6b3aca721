"""The figures of reports and training runs."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from fieldbot_core.values import Floats
from fieldbot_machine.ros.markers import COLOURS
from fieldbot_tools.reports.columns import read_columns


def png(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=100, metadata={"Software": None})
    return buffer.getvalue()


def curves(x_label: str, x: Floats, panels: dict[str, Floats], figure: Figure | None = None, name: str = "") -> Figure:
    """One panel under another, by their labels. Further runs are drawn into the `figure` of the first."""
    if figure is None:
        figure = Figure((9, 0.6 + 1.7 * len(panels)), layout="constrained")
        figure.subplots(len(panels), sharex=True)
    for axis, (label, y) in zip(figure.axes, panels.items(), strict=True):
        axis.plot(x, y, ".-", linewidth=1, markersize=2, label=_literal(name))
        axis.set_ylabel(label)
        axis.grid(True, alpha=0.3)
    figure.axes[-1].set_xlabel(x_label)
    if len(figure.axes[0].lines) > 1:
        figure.axes[0].legend()
    return figure


def run_names(folders: Sequence[Path]) -> list[str]:
    names = [folder.absolute().name for folder in folders]
    return names if len(set(names)) == len(names) else list(map(str, folders))


def lane_plot(paths: Sequence[Path]) -> Figure:
    figure = None
    for path, name in zip(paths, run_names([path.parent for path in paths]), strict=True):
        stamps, offsets, headings = read_columns(path, ("stamp_s", "offset_m", "heading_rad"))
        panels = {"offset (cm)": offsets * 100, "heading (°)": np.degrees(headings)}
        figure = curves("time (s)", stamps - stamps[:1], panels, figure, name)
    assert figure
    return figure


def track_plot(paths: Sequence[Path]) -> Figure:
    figure = None
    for path, name in zip(paths, run_names([path.parent for path in paths]), strict=True):
        distance, error, speed = read_columns(path, ("distance_m", "cross_track_m", "speed_m_s"))
        figure = curves(
            "distance (m)", distance, {"true cross-track (cm)": error * 100, "speed (m/s)": speed}, figure, name
        )
    assert figure
    return figure


def way_plot(paths: Sequence[Path]) -> Figure:
    figure = Figure((9, 4), layout="constrained")
    axis = figure.subplots()
    for path, name in zip(paths, run_names([path.parent for path in paths]), strict=True):
        x_m, y_m, tool_down = read_columns(path, ("x_m", "y_m", "tool_down"))
        (line,) = axis.plot(x_m, y_m, linewidth=1, label=_literal(name))
        axis.plot(x_m, np.where(tool_down, y_m, np.nan), linewidth=4, color=line.get_color())
    axis.set(xlabel="along the rows (m)", ylabel="across them (m)", aspect="equal")
    axis.grid(alpha=0.3)
    if len(paths) > 1:
        axis.legend()
    return figure


def film_plot(paths: Sequence[Path]) -> Figure:
    figure = Figure((9, 3.2 * len(paths)), layout="constrained")
    axes = figure.subplots(len(paths), sharex=True, sharey=True, squeeze=False)[:, 0]
    for axis, path, name in zip(axes, paths, run_names([path.parent for path in paths]), strict=True):
        x_m, y_m = read_columns(path, ("x_m", "y_m"))
        with path.open(encoding="utf-8") as file:
            states = np.array([row["state"] for row in csv.DictReader(file)], str)
        for state, colour in COLOURS.items():
            if (chosen := states == state.value).any():
                axis.plot(
                    x_m[chosen], y_m[chosen], "o", markersize=4, color=colour, label=f"{state.value} ({chosen.sum()})"
                )
        axis.set(xlabel="x in odom (m)", ylabel="y in odom (m)", title=_literal(name) * (len(paths) > 1))
        axis.grid(alpha=0.3)
        if len(states):
            axis.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def _literal(text: str) -> str:
    """Matplotlib would read dollar signs as mathematics, and hide a label that starts with an underscore."""
    return " " + text.replace("$", r"\$")
