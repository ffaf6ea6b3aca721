"""Commands that measure."""

import json
import tempfile
from collections import defaultdict
from itertools import islice
from pathlib import Path
from typing import Annotated, Literal

import typer

from fieldbot_core.config import changed, load_settings
from fieldbot_core.schema import parse_assignments
from fieldbot_tools.cli.options import AsJson, Assignments, Backend, Config, settings_from
from fieldbot_tools.reports.console import print_figures, print_table

app = typer.Typer()
Workers = Annotated[int, typer.Option(min=1, help="Local processes.")]
Busy = Annotated[float, typer.Option(min=0, max=0.9, help="Another program takes this share of each core.")]
Drawn = Annotated[bool, typer.Option("--drawn", help="Draw the pictures and run the models; ten times as slow.")]


@app.callback(invoke_without_command=True)
def bench(
    context: typer.Context,
    quick: Annotated[bool, typer.Option("--quick", help="Three rounds in place of twenty.")] = False,
    as_json: AsJson = False,
    config: Config = None,
    assignments: Assignments = None,
) -> None:
    """Measure. Without a command: the stages against the papers' networks in eager torch."""
    if context.invoked_subcommand is None:
        from fieldbot_tools.bench.ratios import measure_ratios

        figures = measure_ratios(settings_from(config, assignments), 3 if quick else 20)
        if as_json:
            print(json.dumps(figures))
        else:
            print_figures(figures)


@app.command()
def models(
    names: Annotated[list[str], typer.Argument(metavar="MODEL...", help="Shipped names or bundle folders.")],
    backend: Backend = "auto",
) -> None:
    """Frames a second on one core, and memory, of each model."""
    from fieldbot_tools.bench.models import measure_model

    print_table([measure_model(name, backend) for name in names])


@app.command()
def peers(
    model: Annotated[str, typer.Argument(help="A shipped detector or a bundle.")],
    pictures: Annotated[Path, typer.Argument(help="A folder. Its first twelve are scaled to the frame.")],
    files: Annotated[list[Path], typer.Argument(metavar="ONNX...", help="Other detectors, for the same input size.")],
    width: Annotated[int, typer.Option(min=64, max=8192, help="Of the frame.")] = 1280,
    height: Annotated[int, typer.Option(min=64, max=8192, help="Of the frame.")] = 720,
    rounds: Annotated[int, typer.Option(min=1, help="Of twelve calls each.")] = 10,
) -> None:
    """A detector from frame to boxes, against the forward passes of others in each runtime."""
    from fieldbot_tools.bench.peers import compare_with_peers

    print_table(compare_with_peers(model, pictures, files, (width, height), rounds))


@app.command()
def machine(
    minutes: Annotated[float, typer.Option(min=0.05, max=6000, help="How long to run.")] = 0.5,
    parts: Annotated[int, typer.Option(min=1, help="Rows of the table.")] = 1,
    camera_hz: Annotated[float, typer.Option(min=1, max=120, help="Of the front camera; the others send 10 Hz.")] = 30,
    wide: Annotated[
        bool, typer.Option("--wide", help="A bank of 3 m under three down cameras, a rear camera, and 2 m/s.")
    ] = False,
    busy: Busy = 0,
    config: Config = None,
    assignments: Assignments = None,
) -> None:
    """Rates, latency and memory of film_recovery as real nodes, on 1280x720 cameras."""
    from fieldbot_machine.supervisor import require_ros

    require_ros()
    from fieldbot_tools.bench.machine import machine_load, wide_machine

    settings = settings_from(config, assignments)
    print_table(list(machine_load(wide_machine(settings) if wide else settings, minutes, parts, camera_hz, busy)))


@app.command()
def faults(
    repeats: Annotated[int, typer.Option(min=1, help="Of each fault.")] = 3,
    busy: Busy = 0,
    config: Config = None,
    assignments: Assignments = None,
) -> None:
    """The time from each stopping fault to the zero command, with the real nodes."""
    from fieldbot_machine.supervisor import require_ros

    require_ros()
    from fieldbot_tools.bench.faults import fault_times

    print_table(list(fault_times(settings_from(config, assignments), repeats, busy)))


@app.command()
def cab(
    presses: Annotated[int, typer.Option(min=1, help="Of the stop button.")] = 20,
    seconds: Annotated[
        float, typer.Option(min=1, max=3600, help="With the page closed, and as long with it open.")
    ] = 15,
    config: Config = None,
    assignments: Assignments = None,
) -> None:
    """The cab page in Chromium: the time from pressing stop to the zero command, and what an open page costs."""
    from fieldbot_machine.supervisor import require_ros

    require_ros()
    from fieldbot_tools.bench.cab import cab_figures

    print_figures(cab_figures(settings_from(config, assignments), presses, seconds))


@app.command()
def field(
    scenarios: Annotated[list[str] | None, typer.Argument(help="Default: all that only drive.")] = None,
    speeds: Annotated[
        list[float] | None, typer.Option("--speed", min=0.1, max=10, help="Default: 1 and 2 m/s.")
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, help="Fields for each, from sim.seed on.")] = 10,
    workers: Workers = 2,
    config: Config = None,
    assignments: Assignments = None,
) -> None:
    """Cross-track error, plants run over and needless stops in the simulator."""
    from fieldbot_tools.bench.field import DRIVING, START, driving_scores
    from fieldbot_tools.cluster import dask_client

    changes = START | parse_assignments(assignments or [])
    names = [load_settings(config, changes | {"sim.scenario": name}).sim.scenario for name in scenarios or DRIVING]
    with dask_client(None, workers) as client:
        print_table(list(driving_scores(client, load_settings(config, changes), names, speeds or (1, 2), seeds)))


@app.command()
def turns(
    gnss: Annotated[Literal["rtk", "plain", "none"], typer.Option(help="The simulated receiver.")] = "none",
    count: Annotated[int, typer.Option(min=1, max=100_000, help="At least so many turns.")] = 100,
    drawn: Drawn = False,
    workers: Workers = 2,
    config: Config = None,
    assignments: Assignments = None,
) -> None:
    """How many headland turns enter the right road, in whole simulated fields with computed masks."""
    from fieldbot_tools.bench.turns import KINDS, WHOLE_FIELD, field_scores, turning_fields, work_field
    from fieldbot_tools.cluster import dask_client

    given, runs = parse_assignments(assignments or []), defaultdict(list)
    fields = turning_fields(load_settings(config, WHOLE_FIELD | given).sim.seed, gnss)
    with dask_client(None, workers) as client:
        for _ in range(count):  # A field ends at a failed turn, and may never reach one.
            tasks = [
                (
                    kind,
                    client.submit(
                        work_field,
                        load_settings(config, WHOLE_FIELD | own | given | {"sim.seed": own["sim.seed"]}),
                        drawn,
                    ),
                )
                for kind, own in islice(fields, len(KINDS))
            ]
            for kind, task in tasks:
                runs[kind].append(task.result())
            if sum(run["turns"] for own in runs.values() for run in own) >= count:
                break
    runs["all"] = [run for own in runs.values() for run in own]
    print_table([{"kind": kind} | field_scores(own) for kind, own in runs.items()])


@app.command()
def coverage(
    seeds: Annotated[int, typer.Option(min=1, help="Fields, from sim.seed on.")] = 3,
    drawn: Drawn = False,
    workers: Workers = 2,
    config: Config = None,
    assignments: Assignments = None,
) -> None:
    """How much of a field with slanted ends and a hole is worked under RTK, with computed masks."""
    from fieldbot_tools.bench.turns import WHOLE_FIELD, WITH_A_HOLE, field_scores, work_field
    from fieldbot_tools.cluster import dask_client

    settings = load_settings(config, WHOLE_FIELD | WITH_A_HOLE | parse_assignments(assignments or []))
    fields = [changed(settings, "sim", seed=settings.sim.seed + index) for index in range(seeds)]
    with dask_client(None, workers) as client:
        runs = client.gather([client.submit(work_field, each, drawn) for each in fields])
    print_table([{"seed": each.sim.seed} | field_scores([run]) for each, run in zip(fields, runs, strict=True)])


@app.command()
def people(
    count: Annotated[int, typer.Option(min=1, help="Approaches, each in another field.")] = 100,
    speed: Annotated[float, typer.Option(min=0.1, max=10, help="In m/s.")] = 2,
    workers: Workers = 2,
    config: Config = None,
    assignments: Assignments = None,
) -> None:
    """How many approaches to a person stop short, in the simulator."""
    from fieldbot_tools.bench.field import START, approach_scores
    from fieldbot_tools.cluster import dask_client

    settings = load_settings(config, START | {"sim.length_m": 16} | parse_assignments(assignments or []))
    with dask_client(None, workers) as client:
        print_figures(approach_scores(client, settings, speed, count))


@app.command()
def flaws(
    camera: Annotated[Literal["front", "down"] | None, typer.Option(help="Default: both.")] = None,
    workers: Workers = 2,
    config: Config = None,
    assignments: Assignments = None,
) -> None:
    """Whether a dirty or badly set camera is corrected or stops the machine, in the simulator at 2 m/s."""
    from fieldbot_tools.bench.flaws import START, flaw_scores
    from fieldbot_tools.cluster import dask_client

    settings = load_settings(config, START | parse_assignments(assignments or []))
    with dask_client(None, workers) as client:
        print_table(list(flaw_scores(client, settings, [camera] if camera else ["front", "down"])))


@app.command()
def picking(config: Config = None, assignments: Assignments = None) -> None:
    """The share that each tool picks against speed and density, from exact boxes."""
    from fieldbot_tools.bench.picking import picking_curves

    print_table(list(picking_curves(settings_from(config, assignments))))


@app.command("map")
def film_map(scraps: Annotated[int, typer.Option(min=500, max=10**7, help="How many to map.")] = 100_000) -> None:
    """Time a frame and memory as a field's file grows, and the time of its exports."""
    from fieldbot_tools.bench.film_map import export_times, map_growth

    with tempfile.TemporaryDirectory() as folder:
        print_table(list(map_growth(scraps, map_file := Path(folder) / "film.sqlite")))
        print_table(list(export_times(map_file)))


@app.command()
def days(config: Config = None, assignments: Assignments = None) -> None:
    """How many scraps a second day's pass finds again, in the simulator: with RTK unless sim.gnss.kind is plain."""
    from fieldbot_tools.bench.film_days import second_day

    print_figures(second_day(settings_from(config, assignments)))
