"""Runs one stage of a profile as a ROS 2 node."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from std_srvs.srv import SetBool

from fieldbot_core.causes import Cause, Reason
from fieldbot_core.errors import ClockStillError, InputError
from fieldbot_core.explanations import explain
from fieldbot_core.jobs import DRIVING, WATCHING, profile_jobs
from fieldbot_core.values import Mask
from fieldbot_machine import topics
from fieldbot_machine.graph import Answer, Input, Outputs, Surroundings, Timer, Wiring
from fieldbot_machine.profiles import GATE, check_topic_names, profile_graph
from fieldbot_machine.ros import outgoing
from fieldbot_machine.ros.cameras import Cameras
from fieldbot_machine.ros.diagnostics import Health
from fieldbot_machine.ros.forms import form_of
from fieldbot_machine.ros.isolation import drop_unread_output
from fieldbot_machine.ros.names import ros_name
from fieldbot_machine.ros.newest import Newest
from fieldbot_machine.ros.node import SettingsNode, ros_process
from fieldbot_machine.ros.pacing import Progress
from fieldbot_machine.ros.parameters import LiveParameters
from fieldbot_machine.ros.switches import Switch
from fieldbot_machine.ros.transforms import lookup_for
from fieldbot_machine.sharing import by_node
from fieldbot_machine.strain import StrainMeter
from fieldbot_machine.turns import Turns
from fieldbot_machine.values import Capture
from fieldbot_nav.safety.gate import PICKUP
from fieldbot_perception.backends.choice import Opener
from fieldbot_perception.backends.sharing import open_shared

_OWN = ("profile", "stage", "stages", "sources", "only_cameras", "folder")
_SEGMENT_MIB, OVERLAY_SEGMENT_MIB = 2, 16
_PACED_STALL_S = 10.0
_LAST_ZEROS = 5
"""Sent on shutdown, a tick apart, so that a base that listens best-effort gets one."""
_DETECTOR_NICENESS = 3
"""A long inference yields to the short steps from a picture to the steering command."""


@dataclass
class Shared:
    """What the nodes of one process have in common."""

    cameras: Cameras
    opener: Opener = open_shared
    turns: Turns | None = None
    meter: StrainMeter | None = None


class StageNode(SettingsNode):
    def __init__(self, name: str, shared: Shared | None = None) -> None:
        """With a `folder` it is part of a replay or a simulation, whose clock waits for it."""
        super().__init__(name, _OWN)
        check_topic_names(self.settings)
        self._wiring = wiring = self._find_wiring(self.own["stage"] or name)
        folder = Path(self.own["folder"]) if self.own["folder"] else None
        base_from = lookup_for(self, self.settings.frames.base)
        shared = shared or Shared(Cameras(self, self.spinner))
        self._around = Surroundings(self.settings, base_from, shared.opener, self.get_namespace().strip("/"), folder)
        self._stage, self._health = wiring.make(self._around), Health(self.get_fully_qualified_name())
        self._progress = Progress(self, wiring.name, self.close) if folder else None
        self._forms = {each.name: form_of(each.name, self.settings) for each in wiring.outputs}
        self._outlets = {usual: self.outlet(usual) for usual, form in self._forms.items() if form.is_installed}
        self._diagnostics, self._period_start_s = self.outlet("diagnostics"), time.monotonic()
        self._clock_seen = self.now_s, time.monotonic()
        self._cameras = shared.cameras
        turn = shared.turns.join() if shared.turns and wiring.waits_its_turn else None
        self._newest = Newest(self.spinner, self._note_time, turn)
        self._meter = shared.meter = shared.meter or StrainMeter(self.settings.gate)
        self._closed = False
        self._live = LiveParameters(self, any(each.topic == topics.ADJUSTMENT for each in wiring.inputs))
        for each in wiring.inputs:
            if form_of(each.topic.name, self.settings).is_installed:
                self._subscribe(each)
        for each in wiring.services:
            self.create_service(SetBool, ros_name(each.topic.name, self.settings), partial(self._serve, each))
        for timer in wiring.timers:
            (self.every if timer.steady else self.create_timer)(timer.period_s, partial(self._tick, timer))
        self.every(1.0, self._end_period)
        self._publish(self._stage.start())

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            for _ in range(_LAST_ZEROS if self._wiring.name == GATE else 1):
                self._publish(self._stage.close(self.now_s))
                time.sleep(1 / self.settings.gate.rate_hz)
        if self._progress:
            self._progress.end(self._stage.report(self.now_s))

    def _find_wiring(self, name: str) -> Wiring:
        """A node that is started by hand belongs to the first profile that has it."""
        serves_tool = PICKUP in (self.own["sources"] or ()) or not self.settings.steering.enabled
        candidates = ["film_recovery", *WATCHING] if serves_tool else [*DRIVING, *WATCHING]
        for profile in [self.own["profile"]] if self.own["profile"] else candidates:
            jobs = profile_jobs(profile, self.settings)
            jobs = tuple(job for job in jobs if job.camera in (self.own["only_cameras"] or [job.camera]))
            for wiring in by_node(profile_graph(profile, self.settings, jobs)):
                if wiring.name == name:
                    return wiring
        raise InputError(f"with these settings, no profile has the node {name}")

    def _subscribe(self, wanted: Input) -> None:
        usual, form = wanted.topic.name, form_of(wanted.topic.name, self.settings)
        topic = ros_name(usual, self.settings)
        source = topic.removesuffix("/compressed")

        def handle(message: Any, now_s: float) -> Outputs:
            value = form.read(message, self._around) if form.read and form.delivery != "switch" else message
            if wanted.topic == topics.ADJUSTMENT:
                value = self._live.adopt(value)
            return wanted.deliver(self._stage, value, now_s)

        def receive(message: Any) -> None:
            self._health.count(source)
            self._call(source, partial(handle, message))
            if self._progress:
                self._progress.took(usual, message)

        def receive_again(message: Any) -> None:
            """What was refused is refused again, so that its fault lasts."""
            if self._health.has_refused(source):
                receive(message)
            else:
                self._health.count(source)

        if form.delivery == "switch":
            Switch(self, topic, receive)
        elif wanted.topic.carries is Capture:
            self._cameras.listen(topic, form.type_name, partial(self._newest.put, receive))
        elif wanted.topic.carries is Mask:
            self.listen(usual, partial(self._newest.put, receive))
        else:
            self.listen(usual, receive, receive_again)
        if wanted.needed:
            self._health.need(source)

    def _note_time(self, held_up_s: float, done_s: float) -> None:
        """Where the clock waits for the nodes, slowness must change nothing."""
        if not self._progress:
            self._meter.note(held_up_s, done_s)
            self._stage.strain = self._meter.strain

    def _serve(self, service: Input, request: Any, response: Any) -> Any:
        if self._closed:
            response.message = "shutting down"
            return response
        outputs = list(service.deliver(self._stage, request.data, self.now_s))
        self._publish(outputs)
        refusal = next(each.refusal for each in outputs if isinstance(each, Answer))
        response.success = refusal is None
        response.message = explain(refusal) if refusal else "engaged" if request.data else "disengaged"
        return response

    def _tick(self, timer: Timer) -> None:
        if timer.steady:
            self._call("clock", self._watch_clock)
        now_s = self._call(self._wiring.name, partial(timer.method, self._stage))
        if self._progress:
            self._progress.ticked(now_s)

    def _watch_clock(self, now_s: float) -> Outputs:
        """On a ROS clock that stands still, no input would ever grow old."""
        if now_s != self._clock_seen[0]:
            self._clock_seen = now_s, time.monotonic()
        if time.monotonic() - self._clock_seen[1] > (
            _PACED_STALL_S if self._progress else self.settings.gate.max_silence_s
        ):
            raise ClockStillError(explain(Reason(Cause.CLOCK_STILL)))
        return ()

    def _call(self, source: str, method: Callable[[float], Outputs]) -> float:
        """Bad input is dropped and reported; the node lives on. Returns the time that the stage was told."""
        now_s = self.now_s
        if self._closed:
            return now_s
        try:
            self._publish(method(now_s))
        except Exception as failure:  # No check foresees every malformed message.
            error = failure if isinstance(failure, InputError) else InputError(f"cannot use it: {failure!r}")
            self._health.refuse(source, str(error))
            self.get_logger().error(f"{source}: {error}", throttle_duration_sec=5.0)
            self._publish(self._stage.refuse(source, error, now_s))
        else:
            self._health.accept(source)
        return now_s

    def _publish(self, values: Outputs) -> None:
        for topic, value in self._wiring.routed(values):
            form, outlet = self._forms[topic.name], self._outlets.get(topic.name)
            if outlet is None or form.write is None or (form.on_demand and not outlet.listeners):
                continue
            if (message := form.write(value, self.settings)) and outlet.send(message) and topic == topics.STATE:
                self.get_logger().info(message["data"])
                self._report()
            if self._progress:
                self._progress.sent(topic.name, value)

    def _end_period(self) -> None:
        now_s = time.monotonic()
        self._health.end_period(max(now_s - self._period_start_s, 1e-3))
        self._period_start_s = now_s
        self._report()

    def _report(self) -> None:
        status = self._health.status(self._stage.warning, self._stage.report(self.now_s))
        self._diagnostics.send({"header": outgoing.header(self.now_s, ""), "status": [status]})


def spin(node: StageNode, signals: list[int]) -> None:
    try:
        while not signals:
            node.spinner.spin_once(timeout_sec=0.05)
    finally:
        node.close()
        node.spinner.shutdown()
        node.destroy_node()


def main(name: str) -> None:
    """Spins until a signal comes. `name` is the executable's."""
    segment_mib = OVERLAY_SEGMENT_MIB if name.endswith(("_detector", "segmenter")) else _SEGMENT_MIB
    if name.endswith("_detector"):
        os.nice(_DETECTOR_NICENESS)
    if name == GATE:
        drop_unread_output()
    with ros_process(0 if name == GATE else segment_mib) as signals:
        spin(StageNode(name), signals)
