"""Commands that run the stages: on a machine, on a recording, or in the simulator."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, get_args

import typer
from rich.progress import Progress

from fieldbot_core.errors import InputError
from fieldbot_core.jobs import DRIVING, WATCHING
from fieldbot_core.sim_settings import Scenario
from fieldbot_tools.cli.options import Assignments, Config, Out, Overwrite, Source, settings_from
from fieldbot_tools.reports.console import print_summary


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
    from fieldbot_machine.plans import plan_profile
    from fieldbot_machine.supervisor import run_plan

    settings = settings_from(config, assignments)
    if profile in (*DRIVING, *WATCHING):
        raise typer.Exit(run_plan(plan_profile(profile, settings, namespace)))
    from fieldbot_tools.rehearsal_plans import plan_replay, plan_simulation

    if profile == "sim":
        raise typer.Exit(run_plan(plan_simulation(settings, namespace, out, overwrite)))
    if profile == "replay":
        raise typer.Exit(run_plan(plan_replay(settings, namespace, out, bag, replayed, overwrite)))
    raise InputError(f"{profile!r} is not a profile; choose from {', '.join([*DRIVING, *WATCHING])}, sim, replay")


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

    with _progress_bar("Replaying") as show:
        summary = replaying.replay(source, out, settings_from(config, assignments), profile, overwrite, config, show)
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
    from fieldbot_tools.simulation import simulate

    chosen = [f"sim.scenario={scenario}", *([] if seed is None else [f"sim.seed={seed}"])]
    with _progress_bar("Driving") as show:
        summary = simulate(settings_from(config, [*(assignments or []), *chosen]), out, record, overwrite, config, show)
    print_summary(summary, out)


@contextmanager
def _progress_bar(title: str) -> Iterator[Callable[[float, float | None], None]]:
    with Progress(transient=True) as progress:
        bar = progress.add_task(title, total=None)
        yield lambda done, total: progress.update(bar, completed=done, total=total)
