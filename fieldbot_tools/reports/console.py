"""Figures in the terminal."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.table import Table

from fieldbot_core.schema import flatten
from fieldbot_tools.reports.verdict import verdict

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: object) -> str:
    """Spells out control characters, with which a label or a file's name could command the terminal. Lines stay."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], str(text))


def say(*lines: object) -> None:
    for line in lines:
        print(printable(line))


def print_figures(figures: dict[str, Any]) -> None:
    flat = {printable(name): value for name, value in flatten(figures).items()}
    width = max(map(len, flat), default=0)
    for name, value in flat.items():
        print(f"{name:{width}}  {round(value, 4) if isinstance(value, float) else printable(value)}")


def print_summary(summary: dict[str, Any], folder: Path) -> None:
    """Stops and slowdowns are counted here, and listed in the report."""
    figures = {name: value for name, value in summary.items() if name not in ("notes", "format_version", "refusals")}
    print_figures({name: len(value) if isinstance(value, list) else value for name, value in figures.items()})
    lines = [verdict(summary), *summary["notes"], f"Report: {folder / 'report.html'}"]
    print(*map(printable, lines), sep="\n", flush=True)


def print_table(rows: Sequence[dict[str, Any]]) -> None:
    table = Table(*map(printable, rows[0]), box=None)
    for row in rows:
        table.add_row(*map(printable, row.values()))
    Console(markup=False, emoji=False, width=200).print(table)
