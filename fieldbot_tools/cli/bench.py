"""Commands that measure."""

from typing import Annotated, Any

import typer
from rich.console import Console
from rich.table import Table

from fieldbot_tools.cli.options import Assignments, Config, settings_from

app = typer.Typer(help="Measure speed, memory and picking.", no_args_is_help=True)


@app.command()
def models(
    names: Annotated[list[str], typer.Argument(metavar="MODEL...", help="Shipped names or bundle folders.")],
) -> None:
    """Frames a second on one core, and memory, of each model."""
    from fieldbot_tools.bench.models import measure_model

    _show([measure_model(name) for name in names])


@app.command()
def picking(config: Config = None, assignments: Assignments = None) -> None:
    """The share that each tool picks against speed and density, from exact boxes."""
    from fieldbot_tools.bench.picking import picking_curves

    _show(list(picking_curves(settings_from(config, assignments))))


@app.command("map")
def film_map(scraps: Annotated[int, typer.Option(min=500, help="How many to map.")] = 100_000) -> None:
    """Time a frame and memory as the film map grows."""
    from fieldbot_tools.bench.film_map import map_growth

    _show(list(map_growth(scraps)))


def _show(rows: list[dict[str, Any]]) -> None:
    table = Table(*rows[0], box=None)
    for row in rows:
        table.add_row(*map(str, row.values()))
    Console(markup=False, width=160).print(table)
