"""The checks that a live graph and a bag share."""

from collections.abc import Iterator

import numpy as np

from fieldbot_core.errors import InputError, SetupError
from fieldbot_core.explanations import explain
from fieldbot_core.jobs import Job, cameras_of
from fieldbot_core.poses import MAX_EXTRAPOLATION_S, PoseHistory
from fieldbot_core.rig import Rig
from fieldbot_core.settings import Settings
from fieldbot_core.stamps import wrong_clock
from fieldbot_core.values import Picture
from fieldbot_machine.ros import incoming
from fieldbot_machine.ros.images import picture_from_message
from fieldbot_machine.ros.names import COMPRESSED, IMAGE, ODOMETRY
from fieldbot_nav.lanes.ground_view import GroundView
from fieldbot_nav.safety.zones import sees_people
from fieldbot_perception.detector import detector_for
from fieldbot_perception.picture_check import PictureCheck
from fieldbot_perception.segmenter import Segmenter
from fieldbot_tools.doctor.observations import Finding, Observed, Stream
from fieldbot_tools.doctor.position import check_position

_ODOMETRY_HZ = 20.0


def drives(jobs: tuple[Job, ...]) -> bool:
    return not any(job.kind in ("excavator", "appliance") for job in jobs)


def check_models(jobs: tuple[Job, ...], settings: Settings) -> Iterator[Finding]:
    for kind in dict.fromkeys(job.kind for job in jobs):
        try:
            model = Segmenter(settings.road) if kind == "road" else detector_for(kind, settings)
            model.backend(model.input_for(Picture(0, np.zeros((64, 64, 3), np.uint8))))
            yield Finding("ok", f"{kind}.model", f"{getattr(settings, kind).model} loads in {model.backend.name}")
        except InputError as error:
            yield Finding("error", f"{kind}.model", str(error), f"mend that, or set {kind}.model or {kind}.backend")


def check_inputs(observed: Observed, jobs: tuple[Job, ...], settings: Settings) -> Iterator[Finding]:
    gate = settings.gate
    for name in [*cameras_of(jobs), *(["odom"] if drives(jobs) and not observed.awaits_board else [])]:
        stream = observed.streams.get(name)
        if stream is None or not stream.times_s:
            yield _absent(name, observed, settings)
        elif name == "odom":
            yield from _timing(stream, settings, _ODOMETRY_HZ, min(gate.max_silence_s, MAX_EXTRAPOLATION_S))
            yield from _odometry(stream, observed, settings)
        else:
            yield from _timing(stream, settings, gate.min_rate_hz, gate.max_silence_s)
            kinds = [job.kind for job in jobs if job.camera == name and drives(jobs)]
            yield from _camera(stream, observed.rigs[name], kinds, settings)
    if drives(jobs) and not observed.awaits_board:
        yield from check_position(observed, jobs, settings)
    if drives(jobs) and any(job.kind != "film" for job in jobs) and (missing := settings.vehicle.unmeasured):
        yield Finding(
            "error", "vehicle", "the gate will not engage without its measurements", f"set {', '.join(missing)}"
        )
    yield from observed.findings


def _absent(name: str, observed: Observed, settings: Settings) -> Finding:
    kinds = (ODOMETRY,) if name == "odom" else (IMAGE, COMPRESSED)
    own = ("/overlay", "/road/mask")
    others = ", ".join(topic for topic, kind in observed.types.items() if kind in kinds and not topic.endswith(own))
    how = (
        "set topics.odom to"
        if name == "odom"
        else f"set {'cameras.' if name in settings.cameras else ''}{name}.topic to"
    )
    fix = f"{how} the right one of {others}" if others else "start its driver, with the same ROS_DOMAIN_ID"
    return Finding("error", name, "no message arrives", fix)


def _timing(stream: Stream, settings: Settings, min_rate_hz: float, max_gap_s: float) -> Iterator[Finding]:
    topic, gate = stream.topic, settings.gate
    stamps, arrivals = np.array(stream.times_s).T
    age_s, gaps = float(np.median(arrivals - stamps)), np.diff(arrivals)
    if not stamps.all():
        yield Finding("error", topic, "its stamps are zero", "make the driver stamp each message with its capture time")
    elif wrong_clock(stamps[-1], stamps[-1] + age_s):
        fix = "synchronise the computers' clocks, and give all nodes the same use_sim_time"
        yield Finding("error", topic, f"its stamps are {age_s:.1f} s off this clock", fix)
    elif age_s > gate.max_age_s / 2:
        fix = "shorten the driver's queue, or raise gate.max_age_s and drive slower"
        yield Finding(
            "error" if age_s > gate.max_age_s else "warning",
            topic,
            f"messages are {age_s * 1000:.0f} ms old when they arrive",
            fix,
        )
    elif (np.diff(stamps) <= 0).any():
        yield Finding("warning", topic, "some stamps repeat or go back", "let one driver alone publish on it")
    else:
        yield Finding("ok", topic, f"messages are {age_s * 1000:.0f} ms old when they arrive")
    rate_hz = len(gaps) / max(float(gaps.sum()), 1e-9)
    if rate_hz < min_rate_hz * 0.9 or gaps.max() > max_gap_s:
        fix = f"raise its rate to {min_rate_hz:g} Hz; a driver that drops large pictures needs Fieldbot's DDS profile"
        yield Finding("error", topic, f"{rate_hz:.1f} Hz, with gaps of up to {gaps.max(initial=0):.2f} s", fix)
    else:
        yield Finding("ok", topic, f"{rate_hz:.1f} Hz")


def _odometry(stream: Stream, observed: Observed, settings: Settings) -> Iterator[Finding]:
    poses, frames = PoseHistory(), settings.frames
    try:
        for message in stream.last:
            poses.add(incoming.pose(message, frames.base, observed.base_from))
    except SetupError as error:
        yield Finding("error", stream.topic, str(error), "publish that transform, or set frames.base")
    except InputError as error:
        fix = "publish a finite, continuous pose; a GNSS fix that jumps will not do"
        yield Finding("error", stream.topic, str(error), fix)
    if (frame := stream.last[-1].header.frame_id).lstrip("/") != frames.odom:
        text = f"its frame is {frame!r}, but frames.odom is {frames.odom!r}"
        yield Finding("warning", stream.topic, text, "set frames.odom")


def _camera(stream: Stream, rig: Rig, kinds: list[str], settings: Settings) -> Iterator[Finding]:
    """`kinds` are the jobs that need its geometry."""
    name, check = rig.name, PictureCheck(rig.name)
    fix = "set the driver to a colour or grey encoding"
    try:
        pictures = list(map(picture_from_message, stream.last))
        if fault := list(map(check.fault, pictures))[-1]:
            yield Finding("error", stream.topic, explain(fault), "check its lens cap, exposure and driver")
        if not kinds:
            return
        fix = "run `fieldbot calibrate lens` at the pictures' size"
        lens = rig.lens(pictures[-1].size)
        fix = "run `fieldbot calibrate mount`"
        camera = rig.camera(lens.size)
        if "road" in kinds:
            GroundView(camera, settings.lane)
    except InputError as error:
        yield Finding("error", f"{name} camera", str(error), fix)
        return
    yield Finding("ok", f"{name} camera", f"{lens.width}x{lens.height}, calibrated, {camera.position[2]:.2f} m high")
    if name == "front" and "people" in kinds and not sees_people(camera, settings):
        text = "it shows less than half of a person at the end of the stop zone"
        yield Finding("warning", "front camera", text, "tilt it up until the horizon is in the picture")
