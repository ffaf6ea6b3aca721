"""The figures of reports and training runs."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from fieldbot_core.values import Floats
from fieldbot_nav.pickup.markers import COLOURS


def png(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=100, metadata={"Software": None})
    return buffer.getvalue()


def curves(x_label: str, x: Floats, panels: dict[str, Floats]) -> Figure:
    """One panel under another, by their labels."""
    figure = Figure((9, 0.6 + 1.7 * len(panels)), layout="constrained")
    axes = figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0]
    for axis, (label, y) in zip(axes, panels.items(), strict=True):
        axis.plot(x, y, ".-", linewidth=1, markersize=2)
        axis.set_ylabel(label)
        axis.grid(alpha=0.3)
    axes[-1].set_xlabel(x_label)
    return figure


def lane_plot(path: Path) -> Figure:
    stamps, offsets, headings = _columns(path, ("stamp_s", "offset_m", "heading_rad"))
    return curves("time (s)", stamps - stamps[:1], {"offset (cm)": offsets * 100, "heading (°)": np.degrees(headings)})


def track_plot(path: Path) -> Figure:
    distance, error, speed = _columns(path, ("distance_m", "cross_track_m", "speed_m_s"))
    return curves("distance (m)", distance, {"true cross-track (cm)": error * 100, "speed (m/s)": speed})


def film_plot(path: Path) -> Figure:
    x_m, y_m = _columns(path, ("x_m", "y_m"))
    with path.open(encoding="utf-8") as file:
        states = np.array([row["state"] for row in csv.DictReader(file)], str)
    figure = Figure((9, 3.2), layout="constrained")
    axis = figure.subplots()
    for state, colour in COLOURS.items():
        if (chosen := states == state.value).any():
            axis.plot(
                x_m[chosen], y_m[chosen], "o", markersize=4, color=colour, label=f"{state.value} ({chosen.sum()})"
            )
    axis.set(xlabel="x in odom (m)", ylabel="y in odom (m)")
    axis.grid(alpha=0.3)
    if len(states):
        figure.legend(loc="outside upper center", ncols=4)
    return figure


def _columns(path: Path, names: Sequence[str]) -> Floats:
    with path.open(encoding="utf-8") as file:
        values = np.fromiter((float(row[name] or "nan") for row in csv.DictReader(file) for name in names), float)
    return values.reshape(-1, len(names)).T
