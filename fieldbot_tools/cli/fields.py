"""Commands for a field's file."""

import json
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from fieldbot_core.errors import InputError
from fieldbot_tools.cli.options import AsJson, Assignments, Config, settings_from
from fieldbot_tools.reports.console import print_figures, print_table, say
from fieldbot_tools.reports.folder import check_file, new_file

FilmMap = Annotated[Path, typer.Argument(help="A field's file, or a run's film map (.sqlite).")]
Replace = Annotated[bool, typer.Option("--overwrite", help="Replace that file.")]


def export(
    film_map: FilmMap,
    out: Annotated[Path, typer.Option(help="A file that ends in .gpkg, .geojson or .csv.")],
    layer: Annotated[
        str | None,
        typer.Option(help="scraps, density, seen, worked, track or stops. Default: all in .gpkg, else scraps."),
    ] = None,
    cell_m: Annotated[float, typer.Option(help="The side of a cell of the layer density.")] = 5.0,
    overwrite: Replace = False,
) -> None:
    """Write a field's file as GeoPackage, GeoJSON or CSV."""
    from fieldbot_tools.fields import export as exporting

    check_file(out, overwrite)
    exporting.export(film_map, out, layer, cell_m)


def report(
    film_map: FilmMap,
    shift: Annotated[int | None, typer.Option(help="One shift's number. Default: all together.")] = None,
    out: Annotated[Path | None, typer.Option(help="Also write a page with a map (.html).")] = None,
    as_json: AsJson = False,
    overwrite: Replace = False,
) -> None:
    """Hectares, skips, overlaps, film and picks of a field or of one shift."""
    from fieldbot_tools.fields.opening import opened
    from fieldbot_tools.fields.report import shift_report, write_page

    with opened(film_map) as database:
        made = shift_report(database, shift)
        if out:
            with new_file(out, overwrite, b"<h2>Shifts</h2>") as draft:
                write_page(made, film_map.stem + ("" if shift is None else f", shift {shift}"), draft)
    if as_json:
        print(json.dumps(made.summary))
        return
    print_figures({name: value for name, value in made.summary.items() if not isinstance(value, list) and value != {}})
    if made.summary["shifts"]:
        print_table(made.summary["shifts"])
    say(*made.summary["notes"])


def merge(
    maps: Annotated[list[Path], typer.Argument(metavar="MAP...", help="Film maps or other fields' files.")],
    into: Annotated[Path, typer.Option(help="The field's file. It is made if there is none.")],
    config: Config = None,
    assignments: Assignments = None,
) -> None:
    """Add saved maps to a field's file. The maps stay as they are."""
    from fieldbot_nav.pickup.store import MapStore, reading
    from fieldbot_tools.fields import merging

    merge_m = settings_from(config, assignments).pickup.merge_m
    for source in maps:
        with reading(source):
            if into.exists() and source.samefile(into):
                raise InputError(f"{source} cannot be merged into itself")
    with closing(MapStore(into, merge_m)) as field:
        print_table([{"map": source.name} | merging.merge(source, field) for source in maps])
