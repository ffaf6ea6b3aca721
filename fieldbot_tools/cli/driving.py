"""Commands that run the stages: on a machine, on a recording, or in the simulator."""

from pathlib import Path
from typing import Annotated, get_args

import typer
from rich.progress import Progress

from fieldbot_core.errors import InputError
from fieldbot_core.files import replacing
from fieldbot_core.settings import Scenario
from fieldbot_tools.cli.options import Assignments, Config, Out, Overwrite, Source, settings_from
from fieldbot_tools.reports.console import print_summary
from fieldbot_tools.reports.folder import RUN_FILES, check_file, prepare_folder


def run(
    profile: Annotated[
        str, typer.Argument(help="tractor, film_recovery, site_watch, disassembly_line, sim or replay.")
    ],
    config: Config = None,
    assignments: Assignments = None,
    namespace: Annotated[str, typer.Option(help="A namespace for all nodes.")] = "",
    bag: Annotated[Path | None, typer.Option(help="For replay: the recording.")] = None,
    replayed: Annotated[str | None, typer.Option("--profile", help="For replay: whose stages to run.")] = None,
    out: Annotated[Path | None, typer.Option(help="For sim and replay: the output folder.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Run a profile's ROS 2 nodes, as `ros2 launch` would."""
    from fieldbot_tools.profiles import plan_profile
    from fieldbot_tools.supervisor import run_plan

    raise typer.Exit(
        run_plan(plan_profile(profile, settings_from(config, assignments), namespace, out, overwrite, bag, replayed))
    )


def replay(
    source: Source,
    out: Out,
    profile: Annotated[
        str | None, typer.Option(help="Any but sim and replay. Default: driving, with the cameras that it has.")
    ] = None,
    config: Config = None,
    assignments: Assignments = None,
    overwrite: Overwrite = False,
) -> None:
    """Run a recording through the same stages as the machine. Needs no ROS."""
    from fieldbot_tools import replay as replaying
    from fieldbot_tools.recordings.opening import open_recording

    settings = settings_from(config, assignments)
    recording = open_recording(source, profile, settings)
    prepare_folder(out, overwrite, RUN_FILES, [source, *([config] if config else [])])
    with Progress(transient=True) as progress:
        bar = progress.add_task("Replaying", total=recording.frames or None)
        summary = replaying.replay(
            recording, source.absolute().name, profile, out, settings, lambda: progress.advance(bar)
        )
    print_summary(summary, out)


def sim(
    scenario: Annotated[str, typer.Argument(help=f"One of {', '.join(get_args(Scenario))}.")],
    out: Out,
    seed: Annotated[int | None, typer.Option(help="Chooses the field.")] = None,
    config: Config = None,
    assignments: Assignments = None,
    record: Annotated[bool, typer.Option("--record", help="Also write the sensors as the bag OUT/sensors.")] = False,
    overwrite: Overwrite = False,
) -> None:
    """Drive a simulated field in a closed loop, and score it against the truth. Needs no ROS."""
    from fieldbot_sim.scenarios import simulated_settings
    from fieldbot_tools.simulation import simulate

    chosen = [f"sim.scenario={scenario}"] + [f"sim.seed={seed}"] * (seed is not None)
    settings = simulated_settings(settings_from(config, [*(assignments or []), *chosen]))
    prepare_folder(out, overwrite, RUN_FILES, [config] if config else [])
    with Progress(transient=True) as progress:
        bar = progress.add_task("Driving", total=settings.sim.length_m)
        summary = simulate(settings, out, record, lambda distance_m: progress.update(bar, completed=distance_m))
    print_summary(summary, out)


def export(
    film_map: Annotated[Path, typer.Argument(help="A saved film map (.sqlite).")],
    out: Annotated[Path, typer.Option(help="A file that ends in .csv or .geojson.")],
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace that file.")] = False,
) -> None:
    """Write a film map as CSV or GeoJSON."""
    from fieldbot_nav.pickup.export import write_csv, write_geojson

    write = {".csv": write_csv, ".geojson": write_geojson}.get(out.suffix.lower())
    if write is None:
        raise InputError(f"{out} must end in .csv or .geojson")
    check_file(out, overwrite)
    with replacing(out) as draft:
        write(film_map, draft)
