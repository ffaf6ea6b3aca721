"""The command that measures the desk's own commands."""

import json
from pathlib import Path
from typing import Annotated

import typer

from fieldbot_tools.cli.options import AsJson, Assignments, Config, settings_from
from fieldbot_tools.reports.console import print_figures


def desk(
    pictures: Annotated[
        Path | None, typer.Argument(help="A drive's pictures, with their camera in --config. Default: simulated ones.")
    ] = None,
    count: Annotated[int, typer.Option(min=1, max=1000, help="Times this many pictures, and ten times as many.")] = 50,
    rounds: Annotated[int, typer.Option(min=1, max=100, help="The quickest counts.")] = 3,
    config: Config = None,
    assignments: Assignments = None,
    as_json: AsJson = False,
) -> None:
    """What each further 1280x720 JPEG costs in `replay` and `predict road`, and how fast `sim seedlings` runs."""
    from fieldbot_tools.bench.desk import measure_desk

    figures = measure_desk(settings_from(config, assignments), pictures, count, rounds)
    if as_json:
        print(json.dumps(figures))
    else:
        print_figures(figures)
