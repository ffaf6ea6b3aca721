"""Commands for the desk: look at files, compare runs, pick frames to label, tune."""

import csv
import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from fieldbot_core.config import load_settings, save_settings
from fieldbot_core.errors import InputError
from fieldbot_core.schema import parse_assignments
from fieldbot_tools.cli.options import AsJson, Assignments, Config, Out, Overwrite, settings_from
from fieldbot_tools.reports.console import print_figures, print_table, say
from fieldbot_tools.reports.folder import check_results, is_empty, new_file, new_results

_TUNING_FILES = ("best.yaml", "ranking.csv")


def inspect(
    path: Annotated[Path, typer.Argument(help="A data set, a calibration, a bag, a video or a bundle.")],
    as_json: AsJson = False,
) -> None:
    """Show how Fieldbot reads a file or folder."""
    from fieldbot_tools import inspection

    found = inspection.inspect(path)
    if as_json:
        print(json.dumps(found))
    else:
        print_figures(found)


def compare(
    first: Annotated[Path, typer.Argument(help="A run's folder.")],
    second: Annotated[Path, typer.Argument(help="Another.")],
    out: Annotated[Path, typer.Option(help="The HTML file to write.")],
    overwrite: Overwrite = False,
) -> None:
    """Put two runs' figures, settings and plots side by side."""
    from fieldbot_tools.reports.page import write_comparison

    with new_file(out, overwrite, b"<h2>Figures</h2>\n<table><tr><th></th>") as draft:
        differences = write_comparison([first, second], draft)
    print_figures({name: f"{old} → {new}" for name, (old, new) in differences.items()} | {"report": out})


def label(
    sources: Annotated[list[Path], typer.Argument(metavar="INPUT...", help="Bags, videos or folders of pictures.")],
    out: Annotated[Path, typer.Option(help="A new folder. It is never overwritten, since it will hold your work.")],
    model: Annotated[str, typer.Option(help="The model that pre-labels.")] = "road",
    count: Annotated[int, typer.Option(min=1, max=10_000, help="How many pictures.")] = 50,
    tool: Annotated[Literal["labelme", "labelimg", "cvat"], typer.Option(help="Whose format to write.")] = "labelme",
    camera: Annotated[str | None, typer.Option(help="A camera's name. Default: down for film, else front.")] = None,
    config: Config = None,
    assignments: Assignments = None,
) -> None:
    """Pick varied and doubtful frames, and pre-label them for you to correct."""
    from fieldbot_tools import labelling

    if not is_empty(out):
        raise InputError(f"{out} is not empty; choose another folder")
    with new_results(out, False, ()) as draft:
        counts, notes = labelling.label(sources, model, camera, tool, count, settings_from(config, assignments), draft)
    print_figures(counts)
    say(*notes)
    say(f"These labels are the model's. Correct them in {out}, and then give that folder to `fieldbot train --data`.")


def tune(
    inputs: Annotated[list[str], typer.Argument(metavar="INPUT...", help="Recordings, or scenarios' names.")],
    out: Out,
    sweeps: Annotated[list[str], typer.Option("--try", metavar="NAME=A,B", help="A setting's values; repeatable.")],
    objectives: Annotated[
        list[str] | None, typer.Option("--objective", metavar="min:FIGURE", help="Or max:; further ones break ties.")
    ] = None,
    profile: Annotated[str | None, typer.Option(help="As for replay.")] = None,
    seeds: Annotated[int, typer.Option(min=1, max=1000, help="Fields for each scenario, from sim.seed on.")] = 3,
    workers: Annotated[int, typer.Option(min=1, help="Local processes.")] = 2,
    scheduler: Annotated[str | None, typer.Option(help="A Dask scheduler's address, in place of those.")] = None,
    config: Config = None,
    assignments: Assignments = None,
    overwrite: Overwrite = False,
) -> None:
    """Try every combination of settings, rank them, and write the best as OUT/best.yaml."""
    from fieldbot_tools import tuning
    from fieldbot_tools.cluster import dask_client

    wanted = objectives or tuning.default_objectives(inputs)
    goals, tried = list(map(tuning.Objective.parse, wanted)), tuning.combinations(sweeps)
    candidates = [load_settings(config, parse_assignments(assignments or []) | changes) for changes in tried]
    if missing := [name for name in inputs if not tuning.is_scenario(name) and not Path(name).exists()]:
        raise InputError(f"{missing[0]} is neither a recording nor a scenario")
    given = [*map(Path, inputs), *([config] if config else [])]
    check_results(out, overwrite, _TUNING_FILES, given)
    with dask_client(scheduler, workers) as client:
        ranking = tuning.ranked(tuning.try_all(client, inputs, candidates, profile, seeds), goals)
    rows = [{"rank": rank} | tried[index] | means for rank, (index, means) in enumerate(ranking, 1)]
    with new_results(out, overwrite, _TUNING_FILES, given) as draft:
        save_settings(candidates[ranking[0][0]], draft / "best.yaml", only_given=True)
        with (draft / "ranking.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([list(rows[0]), *(map(_as_text, row.values()) for row in rows)])
    print_table(rows[:20])
    say(f"Ranked by {', then '.join(wanted)}. The best settings: {out / 'best.yaml'}")


def _as_text(value: object) -> object:
    """A spreadsheet would run a value that starts like a formula."""
    is_formula = isinstance(value, str) and value[:1] in "=+-@" and not value.lstrip("+-").replace(".", "", 1).isdigit()
    return f"'{value}" if is_formula else value
