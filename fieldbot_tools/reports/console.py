"""Figures in the terminal."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.table import Table

from fieldbot_core.schema import flatten


def print_figures(figures: dict[str, Any]) -> None:
    flat = flatten(figures)
    width = max(map(len, flat), default=0)
    for name, value in flat.items():
        print(f"{name:{width}}  {round(value, 4) if isinstance(value, float) else value}")


def print_summary(summary: dict[str, Any], folder: Path) -> None:
    print_figures({name: value for name, value in summary.items() if name not in ("notes", "format_version")})
    print(*summary["notes"], f"Report: {folder / 'report.html'}", sep="\n", flush=True)


def print_table(rows: Sequence[dict[str, Any]]) -> None:
    table = Table(*rows[0], box=None)
    for row in rows:
        table.add_row(*map(str, row.values()))
    Console(markup=False, emoji=False, width=200).print(table)
