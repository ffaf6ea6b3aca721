"""The doctor's findings on what the cameras cover, and on what the view check has made of them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from fieldbot_core.camera import Camera, mount_from_matrix
from fieldbot_core.causes import Reason
from fieldbot_core.errors import InputError
from fieldbot_core.explanations import explain
from fieldbot_core.jobs import Job, of_kind
from fieldbot_core.poses import Pose
from fieldbot_core.position import Tilt
from fieldbot_core.settings import Settings
from fieldbot_core.values import Frame
from fieldbot_core.view import Correction, View
from fieldbot_machine import topics
from fieldbot_machine.coverage import Coverage
from fieldbot_machine.graph import Surroundings
from fieldbot_machine.profiles import driving
from fieldbot_machine.ros.images import picture_from_message
from fieldbot_machine.runner import LocalRunner
from fieldbot_nav.safety.gate import VIEW
from fieldbot_tools.doctor.observations import Finding, Observed
from fieldbot_tools.recordings.bag import Bag
from fieldbot_tools.runs import mounts_of, send_frame

_MOST_PICTURES = 900


def known_cameras(observed: Observed) -> dict[str, Camera]:
    """Other findings say what is wrong with the rest."""
    cameras = {}
    for name, rig in observed.rigs.items():
        with suppress(InputError):
            if (stream := observed.streams.get(name)) and stream.last:
                cameras[name] = rig.camera(picture_from_message(stream.last[-1]).size)
    return cameras


def check_coverage(coverage: Coverage, jobs: Sequence[Job], cameras: Mapping[str, Camera]) -> Iterator[Finding]:
    has_people, has_film = (any(job.camera in cameras for job in of_kind(jobs, kind)) for kind in ("people", "film"))
    if has_people:
        text = f"{coverage.stop_zone_share:.0%} of the stop zone's first metre is in view"
        if coverage.stop_zone_share < 0.5:
            yield Finding("warning", "coverage", text, "mount the front camera further back, or add side cameras")
        else:
            yield Finding("ok", "coverage", text)
    if has_people and has_film and not coverage.sees_behind:
        yield Finding("warning", "coverage", "no camera guards the tool", "add a rear camera with the job `people`")
    if has_film:
        text = f"the film cameras see {coverage.tool_share:.0%} of the tool's width"
        if coverage.tool_share < 0.98:
            yield Finding("warning", "coverage", text, "mount them higher, or add one with the job `film`")
        else:
            yield Finding("ok", "coverage", text)


def check_views(observed: Observed, cameras: Mapping[str, Camera], settings: Settings) -> Iterator[Finding]:
    for reason in observed.view_faults.values():
        yield Finding("error", "view", explain(reason), "see docs/view-check.md")
    for name, view in observed.views.items():
        if name in cameras and view.correction != Correction():
            fix = f"set {' '.join(_as_settings(view, cameras[name], settings))}"
            yield Finding("warning", f"{name} camera", "the ground's motion shows that its settings are off", fix)
        elif view.clear:
            yield Finding("ok", f"{name} camera", "its pictures agree with the odometry")


def watch_bag(bag: Bag, jobs: Sequence[Job], settings: Settings, observed: Observed) -> None:
    """Runs the view check on the bag's start. What cannot be read is another finding's business."""
    with suppress(InputError):
        graph = [wiring for wiring in driving(jobs, settings) if wiring.name == VIEW]
        runner, pictures = LocalRunner(graph, Surroundings(settings, mounts_of(bag.rigs))), 0
        for topic in graph[0].outputs:
            if topic.carries in (View, Reason):
                runner.listen(topic, observed.add_view)
        for event in bag.events():
            if isinstance(event, Pose | Tilt):
                runner.advance(event.stamp_s)
                runner.send(topics.ODOM if isinstance(event, Pose) else topics.IMU, event)
            elif isinstance(event, Frame):
                send_frame(runner, event, bag.rigs[event.camera])
                if (pictures := pictures + 1) == _MOST_PICTURES:
                    break


def _as_settings(view: View, camera: Camera, settings: Settings) -> Iterator[str]:
    key, correction = f"cameras.{view.camera}" if view.camera in settings.cameras else view.camera, view.correction
    if correction != Correction(delay_s=correction.delay_s):
        for name, value in mount_from_matrix(correction.applied_to(camera).base_from_optical):
            yield f"{key}.mount.{name}={round(value, 1 if name.endswith('deg') else 3) + 0:g}"
    if correction.delay_s:
        yield f"{key}.delay_s={settings.camera(view.camera).delay_s + correction.delay_s:.3f}"
