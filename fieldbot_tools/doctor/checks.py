"""The checks that a live graph and a bag share."""

from collections.abc import Iterator

import numpy as np

from fieldbot_core.errors import InputError
from fieldbot_core.poses import MAX_EXTRAPOLATION_S, PoseHistory
from fieldbot_core.rig import Rig
from fieldbot_core.settings import Settings
from fieldbot_core.stages import WATCHING, cameras_of
from fieldbot_core.stamps import wrong_clock
from fieldbot_machine.ros import incoming
from fieldbot_machine.ros.images import picture_from_message
from fieldbot_machine.ros.topics import COMPRESSED, IMAGE, ODOMETRY
from fieldbot_nav.lanes.ground_view import GroundView
from fieldbot_nav.safety.zones import sees_people
from fieldbot_perception.detector import stage_detector
from fieldbot_perception.picture_check import PictureCheck
from fieldbot_perception.segmenter import Segmenter
from fieldbot_tools.doctor.observations import Finding, Observed, Stream


def check_models(stages: tuple[str, ...], settings: Settings) -> Iterator[Finding]:
    for stage in stages:
        try:
            model = Segmenter(settings.road) if stage == "road" else stage_detector(stage, settings)
            yield Finding("ok", f"{stage}.model", f"{getattr(settings, stage).model} loads in {model.backend.name}")
        except InputError as error:
            yield Finding("error", f"{stage}.model", str(error), f"mend that, or set {stage}.model or {stage}.backend")


def check_inputs(observed: Observed, stages: tuple[str, ...], settings: Settings) -> Iterator[Finding]:
    drives = stages not in WATCHING.values()
    for name in [*cameras_of(stages), *["odom"] * drives]:
        stream = observed.streams.get(name)
        if stream is None or not stream.times_s:
            yield _absent(name, observed)
            continue
        yield from _timing(
            stream, settings, min(settings.gate.max_silence_s, MAX_EXTRAPOLATION_S if name == "odom" else 9)
        )
        if name == "odom":
            yield from _odometry(stream, settings)
        else:
            yield from _camera(stream, observed.rigs[name], stages if drives else (), settings)
    yield from observed.findings


def _absent(name: str, observed: Observed) -> Finding:
    kinds = (ODOMETRY,) if name == "odom" else (IMAGE, COMPRESSED)
    own = ("/overlay", "/road/mask")
    others = ", ".join(topic for topic, kind in observed.types.items() if kind in kinds and not topic.endswith(own))
    how = "remap odom to" if name == "odom" else f"set {name}.topic to"
    fix = f"{how} the right one of {others}" if others else "start its driver, with the same ROS_DOMAIN_ID"
    return Finding("error", name, "no message arrives", fix)


def _timing(stream: Stream, settings: Settings, max_gap_s: float) -> Iterator[Finding]:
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
    if rate_hz < gate.min_rate_hz * 0.9 or gaps.max() > max_gap_s:
        fix = "raise its rate; if large pictures are dropped, give its driver Fieldbot's DDS profile"
        yield Finding("error", topic, f"{rate_hz:.1f} Hz, with gaps of up to {gaps.max(initial=0):.2f} s", fix)
    else:
        yield Finding("ok", topic, f"{rate_hz:.1f} Hz")


def _odometry(stream: Stream, settings: Settings) -> Iterator[Finding]:
    poses, newest = PoseHistory(), stream.last[-1]
    try:
        for message in stream.last:
            poses.add(incoming.pose(message))
    except InputError as error:
        yield Finding(
            "error", stream.topic, str(error), "publish a finite, continuous pose; a GNSS fix that jumps will not do"
        )
    for key, frame in (("odom", newest.header.frame_id), ("base", newest.child_frame_id)):
        if frame.lstrip("/") != (wanted := getattr(settings.frames, key)):
            fix = f"set frames.{key}" + ", and see that it lies on the ground under the rear axle" * (key == "base")
            yield Finding("warning", stream.topic, f"its frame is {frame!r}, but frames.{key} is {wanted!r}", fix)


def _camera(stream: Stream, rig: Rig, stages: tuple[str, ...], settings: Settings) -> Iterator[Finding]:
    """`stages` are those that need its geometry."""
    name, check = rig.name, PictureCheck(rig.name)
    fix = "set the driver to a colour or grey encoding"
    try:
        pictures = list(map(picture_from_message, stream.last))
        if fault := list(map(check.fault, pictures))[-1]:
            yield Finding("error", stream.topic, fault, "check its lens cap, exposure and driver")
        if not stages:
            return
        fix = "run `fieldbot calibrate lens` at the pictures' size"
        lens = rig.lens(pictures[-1].size)
        fix = "run `fieldbot calibrate mount`"
        camera = rig.camera(lens.size)
        if name == "front" and "road" in stages:
            GroundView(camera, settings.lane)
    except InputError as error:
        yield Finding("error", f"{name} camera", str(error), fix)
        return
    yield Finding("ok", f"{name} camera", f"{lens.width}x{lens.height}, calibrated, {camera.position[2]:.2f} m high")
    if name == "front" and "people" in stages and not sees_people(camera, settings):
        text = "it shows less than half of a person at the end of the stop zone"
        yield Finding("warning", "front camera", text, "tilt it up until the horizon is in the picture")
