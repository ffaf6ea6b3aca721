"""Each profile's stages and the topics between them. The machine, replay and the simulator all run these."""

import difflib
from collections.abc import Iterator, Sequence
from functools import partial

from fieldbot_core.config import changed
from fieldbot_core.errors import InputError
from fieldbot_core.jobs import DRIVING, WATCHING, Job, cameras_of, of_kind, profile_jobs
from fieldbot_core.settings import Settings
from fieldbot_machine import topics
from fieldbot_machine.cab import topics as cab
from fieldbot_machine.drivers.wiring import OPTIONAL_TOPICS, driver_sources, drivers, to_drivers, with_link_delay
from fieldbot_machine.graph import Input, Timer, Wiring
from fieldbot_machine.stages.film import FilmStage
from fieldbot_machine.stages.gate import WATCH_S, GateStage
from fieldbot_machine.stages.navigation import NavigationStage
from fieldbot_machine.stages.pickup import PickupStage
from fieldbot_machine.stages.pictures import CameraStage, DetectorStage, SegmenterStage
from fieldbot_machine.stages.placing import PlacingStage
from fieldbot_machine.stages.position import position_wiring
from fieldbot_machine.stages.view import ViewStage
from fieldbot_machine.stages.watching import LineStage, SiteStage, WatchingStage
from fieldbot_nav.pickup.tool import TICK_S
from fieldbot_nav.safety.gate import NAVIGATION, PICKUP, VIEW

GATE = "gate"
_MARKERS_EVERY_S = 0.25


def profile_graph(profile: str, settings: Settings, jobs: Sequence[Job] | None = None) -> list[Wiring]:
    """`jobs` may leave some out, for a recording that lacks their cameras."""
    jobs = profile_jobs(profile, settings) if jobs is None else jobs
    return list({"site_watch": site_watch, "disassembly_line": disassembly_line}.get(profile, driving)(jobs, settings))


def driving(jobs: Sequence[Job], settings: Settings) -> Iterator[Wiring]:
    """`tractor`, and with film among its jobs `film_recovery`."""
    road, film = of_kind(jobs, "road"), of_kind(jobs, "film")
    yield from (_model(job, settings) for job in jobs)
    if settings.view.enabled:
        yield _view_check(jobs, settings)
    yield from map(_navigation, road)
    if film:
        yield _pickup(film)
    if film or road:
        yield position_wiring(settings, beside=PICKUP if film else NAVIGATION)
    yield from drivers(jobs, settings)
    yield _gate(jobs, settings)


def site_watch(jobs: Sequence[Job], settings: Settings) -> Iterator[Wiring]:
    yield from (_model(job, settings) for job in jobs)
    inputs = [Input(topics.boxes(job), SiteStage.add_boxes, job, needed=True) for job in jobs]
    yield Wiring("site", SiteStage, [*_views(jobs, settings), *inputs], [topics.EVENTS])


def disassembly_line(jobs: Sequence[Job], settings: Settings) -> Iterator[Wiring]:
    (job,) = jobs
    yield _model(job, settings)
    inputs = [
        Input(topics.classes(job), LineStage.add_classes),
        Input(topics.boxes(job), LineStage.add_boxes, job, needed=True),
    ]
    yield Wiring("line", LineStage, [*_views(jobs, settings), *inputs], [topics.DECISIONS])


def check_topic_names(settings: Settings) -> None:
    """One config may serve several profiles, so `topics` may name a topic of any of them."""
    if not settings.topics:
        return
    whole = changed(changed(settings, "steering", enabled=True), "people", enabled=True)
    whole = changed(changed(whole, "vehicle", kind="ackermann"), "view", enabled=True)
    known = {"diagnostics", topics.IMU.name, *OPTIONAL_TOPICS} | {
        topic.name
        for profile in (*DRIVING, *WATCHING)
        for wiring in profile_graph(profile, whole)
        for topic in (*wiring.outputs, *(each.topic for each in (*wiring.inputs, *wiring.services)))
    }
    if unknown := sorted(set(settings.topics) - known):
        nearest = difflib.get_close_matches(unknown[0], sorted(known), 1, 0)[0]
        raise InputError(f"settings: no profile has the topic in topics.{unknown[0]}; did you mean topics.{nearest}?")


def _view_check(jobs: Sequence[Job], settings: Settings) -> Wiring:
    inputs = [Input(topics.ODOM, ViewStage.add_pose, needed=True), Input(topics.IMU, ViewStage.add_tilt)]
    for camera in cameras_of(jobs):
        inputs.append(Input(topics.camera_info(camera), ViewStage.add_lens, camera))
        inputs += _pictures(camera, settings, ViewStage, camera)
    return Wiring(VIEW, partial(ViewStage, jobs), inputs, [*topics.requests(VIEW), topics.VIEWS], waits_its_turn=True)


def _navigation(road: Job) -> Wiring:
    inputs = [
        *_geometry([road]),
        Input(topics.MASK, NavigationStage.add_mask, needed=True),
        Input(topics.ODOM, NavigationStage.add_pose, needed=True),
        Input(topics.ANCHOR, NavigationStage.add_anchor),
        Input(topics.STATUS, NavigationStage.add_status),
        Input(topics.ADJUSTMENT, NavigationStage.adjust),
        Input(cab.FIELD_CHOICE, NavigationStage.open_field),
    ]
    outputs = [*topics.requests(NAVIGATION), topics.OFFSET, topics.PATH, topics.GUIDANCE, topics.PROGRESS]
    return Wiring(NAVIGATION, partial(NavigationStage, road), inputs, outputs)


def _pickup(film: Sequence[Job]) -> Wiring:
    inputs = [
        *_geometry(film),
        *(Input(topics.looks(job), PickupStage.add_look, job) for job in film),
        *(Input(topics.boxes(job), PickupStage.add_boxes, job, needed=True) for job in film),
        Input(topics.ODOM, PickupStage.add_pose, needed=True),
        Input(topics.ANCHOR, PickupStage.add_anchor),
        Input(topics.STATUS, PickupStage.add_status),
        Input(topics.PROGRESS, PickupStage.add_progress),
        Input(cab.FIELD_CHOICE, PickupStage.open_field),
        Input(topics.ENGAGED, PickupStage.add_engaged),
        Input(topics.SUCCEEDED, PickupStage.add_feedback, True),
        Input(topics.FAILED, PickupStage.add_feedback, False),
    ]
    outputs = [*topics.requests(PICKUP), *topics.tool_commands(PICKUP), topics.FILM_MAP]
    timers = [Timer(TICK_S, PickupStage.tick), Timer(_MARKERS_EVERY_S, PickupStage.show)]
    return Wiring(PICKUP, partial(with_link_delay, partial(PickupStage, film)), inputs, outputs, timers)


def _gate(jobs: Sequence[Job], settings: Settings) -> Wiring:
    inputs = [
        *(Input(topics.fault(job), GateStage.add_fault, job) for job in jobs),
        *_geometry(people := of_kind(jobs, "people")),
        *(Input(topics.boxes(job), GateStage.add_boxes, job) for job in people),
        Input(topics.ODOM, GateStage.add_pose),
        Input(topics.ANCHOR, GateStage.add_anchor),
        Input(topics.BUSY, GateStage.add_busy),
        Input(topics.ESTOP, GateStage.add_estop),
        Input(topics.OVERRIDE, GateStage.add_override),
        Input(topics.ADJUSTMENT, GateStage.adjust),
        Input(cab.HEARTBEAT, GateStage.add_heartbeat),
    ]
    outputs, requesters = [], [VIEW] if settings.view.enabled else []
    if of_kind(jobs, "road"):
        requesters.append(NAVIGATION)
        outputs += [topics.CMD_VEL, topics.ACKERMANN] if settings.vehicle.kind == "ackermann" else [topics.CMD_VEL]
    if of_kind(jobs, "film"):
        requesters.append(PICKUP)
        inputs += [Input(topic, GateStage.add_tool_command) for topic in topics.tool_commands(PICKUP)]
        outputs += topics.tool_commands("pick")
    inputs += [Input(topic, GateStage.add_request, name) for name in requesters for topic in topics.requests(name)]
    for driver in driver_sources(jobs, settings):
        inputs += [Input(topic, GateStage.add_driver_request, driver.name) for topic in topics.requests(driver.name)]
    outputs += [*to_drivers(jobs, settings), topics.ENGAGED, topics.STATE, topics.STATUS]
    timers = [Timer(min(WATCH_S, 1 / settings.gate.rate_hz), GateStage.tick, steady=True)]
    services = [Input(topics.ENGAGE, GateStage.engage), Input(cab.ENGAGE, GateStage.engage_from_cab)]
    return Wiring(GATE, partial(GateStage, jobs), inputs, outputs, timers, services, alone=True)


def _model(job: Job, settings: Settings) -> Wiring:
    outputs = [topics.fault(job), topics.picture_size(job), topics.overlay(job), cab.preview(job), topics.BUSY]
    if job.kind == "road":
        return Wiring(job.node, partial(SegmenterStage, job), _pictures(job.camera, settings), [*outputs, topics.MASK])
    outputs += [topics.boxes(job), topics.detections(job), topics.classes(job)]
    if job.kind == "film":
        inputs = [Input(topics.ODOM, FilmStage.add_pose), Input(topics.camera_info(job.camera), FilmStage.add_lens)]
        inputs += _pictures(job.camera, settings)
        return Wiring(job.node, partial(FilmStage, job), inputs, [*outputs, topics.looks(job)], waits_its_turn=True)
    inputs = _pictures(job.camera, settings)
    return Wiring(job.node, partial(DetectorStage, job), inputs, outputs, waits_its_turn=job.kind != "people")


def _pictures(
    camera: str, settings: Settings, stage: type[CameraStage | ViewStage] = CameraStage, source: str | None = None
) -> list[Input]:
    inputs = [Input(topics.pictures(camera), stage.add_picture, source, needed=True)]
    if settings.camera(camera).topic is None:
        inputs.append(Input(topics.compressed_pictures(camera), stage.add_copy, source))
    return inputs


def _geometry(jobs: Sequence[Job]) -> list[Input]:
    sizes = [Input(topics.picture_size(job), PlacingStage.add_size, job) for job in jobs]
    lenses = [Input(topics.camera_info(job.camera), PlacingStage.add_lens, job) for job in jobs]
    return [*sizes, *lenses, Input(topics.VIEWS, PlacingStage.add_view)]


def _views(jobs: Sequence[Job], settings: Settings) -> list[Input]:
    return _pictures("front", settings) + [Input(topics.picture_size(job), WatchingStage.add_size, job) for job in jobs]
