"""The command that checks a machine or a bag."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from fieldbot_core.errors import InputError
from fieldbot_core.jobs import profile_jobs
from fieldbot_tools.cli.options import AsJson, Assignments, Config, settings_from
from fieldbot_tools.reports.console import printable


def doctor(
    bag: Annotated[Path | None, typer.Argument(help="A bag. Without one, the live graph.")] = None,
    profile: Annotated[str | None, typer.Option(help="Default: tractor, or by the bag's cameras.")] = None,
    config: Config = None,
    assignments: Assignments = None,
    namespace: Annotated[str, typer.Option(help="The profile's namespace.")] = "",
    seconds: Annotated[float, typer.Option(min=1, max=600, help="How long to listen.")] = 5,
    sim_time: Annotated[bool, typer.Option("--use-sim-time", help="Take the time from /clock.")] = False,
    plan: Annotated[Path | None, typer.Option(help="Draw what the cameras cover into this new SVG file.")] = None,
    as_json: AsJson = False,
) -> None:
    """Check topics, calibration, frames, DDS, links and models, and say how to mend them. Exits with 1 on an error."""
    from fieldbot_machine.coverage import Coverage
    from fieldbot_machine.profiles import check_topic_names
    from fieldbot_machine.supervisor import require_ros
    from fieldbot_tools.doctor.checks import check_inputs, check_models, drives
    from fieldbot_tools.doctor.links import check_links
    from fieldbot_tools.doctor.observations import observe_bag, open_bag
    from fieldbot_tools.doctor.views import check_coverage, check_views, known_cameras, watch_bag

    if plan and plan.exists():
        raise InputError(f"{plan} already exists; choose another name")
    settings = settings_from(config, assignments)
    check_topic_names(settings)
    jobs = profile_jobs(profile or ("film_recovery" if bag or not settings.steering.enabled else "tractor"), settings)
    recording = open_bag(bag, jobs, "down" if profile == "film_recovery" else "front", settings) if bag else None
    if recording:
        observed = observe_bag(recording)
        jobs = jobs if profile else tuple(job for job in jobs if job.camera in observed.rigs)
    else:
        require_ros()
        from fieldbot_tools.nodes.observer import observe_graph

        observed = observe_graph(jobs, settings, namespace, seconds, sim_time)
        observed.findings += check_links(jobs, settings, observed.running)
    findings = [*check_inputs(observed, jobs, settings), *check_models(jobs, settings)]
    if drives(jobs):
        if recording and settings.view.enabled:
            watch_bag(recording, jobs, settings, observed)
        coverage = Coverage(jobs, cameras := known_cameras(observed), settings)
        findings += [*check_views(observed, cameras, settings), *check_coverage(coverage, jobs, cameras)]
        if plan:
            plan.write_text(coverage.svg(), encoding="utf-8")
    if as_json:
        print(json.dumps(list(map(asdict, findings))))
    for each in () if as_json else findings:
        print(
            printable(f"{each.level:8}{each.subject}: {each.text}" + (f"\n{'':8}fix: {each.fix}" if each.fix else ""))
        )
    raise typer.Exit(int(any(each.level == "error" for each in findings)))
