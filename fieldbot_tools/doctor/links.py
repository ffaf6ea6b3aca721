"""Checks the links to the steering board and the relay bank. Nothing that it sends steers or switches."""

import math
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from statistics import median

from fieldbot_core.errors import InputError
from fieldbot_core.explanations import explain
from fieldbot_core.jobs import Job, of_kind
from fieldbot_core.settings import Settings
from fieldbot_machine.drivers.agopengps_messages import HELLO, decode
from fieldbot_machine.drivers.board_link import BoardLink
from fieldbot_machine.drivers.values import Sentence, Wheels
from fieldbot_machine.drivers.wiring import drivers
from fieldbot_nav.safety.gate import BASE, RELAYS
from fieldbot_tools.doctor.checks import drives
from fieldbot_tools.doctor.observations import Finding

_ASKED, _PAUSE_S, _DELAY_SLACK_S = 20, 0.1, 0.01


def check_links(
    jobs: tuple[Job, ...], settings: Settings, running: Mapping[str, tuple[str | None, Mapping[str, str]]]
) -> Iterator[Finding]:
    """A driver that runs holds its link, and so is asked itself."""
    for name in [wiring.name for wiring in drivers(jobs, settings)] if drives(jobs) else ():
        if name in running:
            yield from _running(name, *running[name], settings)
        elif name == RELAYS:
            yield from _relays(settings)
        elif settings.base.assisted:
            yield from _board(settings, bool(of_kind(jobs, "road")))
        else:
            yield Finding("warning", BASE, "it is not running", "launch the profile to check the wheel angle too")


def board_findings(heard: Sequence[Wheels | Sentence], settings: Settings, steers: bool) -> Iterator[Finding]:
    """`heard` has what came in answer to hellos, or by itself."""
    wheels = [each for each in heard if isinstance(each, Wheels)]
    sentences = [each for each in heard if isinstance(each, Sentence)]
    if not wheels:
        fix = f"check its power, its cable and base.address; open UDP port {settings.base.listen_port} in the firewall"
        yield Finding("error", BASE, f"no answer from the steering board at {settings.base.address}", fix)
        return
    angle_deg = math.degrees(wheels[-1].angle_rad)
    side = "left" if angle_deg > 0 else "right"
    yield Finding("ok", BASE, f"the board answers; its wheels stand {abs(angle_deg):.1f}° to the {side}")
    if steers and any(each.commanded for each in wheels):
        yield Finding("error", BASE, "another program sends the board steering commands", "close AgOpenGPS and AgIO")
    if not settings.base.odometry:
        return
    if len(sentences) < 2:
        fix = "go under open sky, and set the receiver to GGA and VTG at 10 Hz; without one, set base.odometry to false"
        yield Finding("error", BASE, "the board sends no position with a speed", fix)
        return
    span_s = (sentences[-1].time_of_day_s - sentences[0].time_of_day_s) % 86400
    if (rate_hz := (len(sentences) - 1) / max(span_s, 1e-3)) < 2 / settings.gate.max_silence_s:
        yield Finding("error", BASE, f"positions come at {rate_hz:.1f} Hz", "set the receiver to 10 Hz")
    else:
        yield Finding("ok", BASE, f"positions come at {rate_hz:.1f} Hz, good to {sentences[-1].accuracy_m:.2f} m")
    if sentences[-1].yaw_rad is None:
        text = "the board has no IMU and no second antenna, so the heading comes from the wheel angle and drifts"
        yield Finding("warning", BASE, text, "fit an IMU")


def _board(settings: Settings, steers: bool) -> Iterator[Finding]:
    heard: list[Wheels | Sentence] = []
    try:
        with closing(BoardLink(settings.base)) as link:
            for _ in range(_ASKED):
                link.send(HELLO)
                time.sleep(_PAUSE_S)
                heard += filter(None, map(decode, link.receive()))
    except InputError as error:
        yield _failed(BASE, str(error))
    else:
        yield from board_findings(heard, settings, steers)


def _relays(settings: Settings) -> Iterator[Finding]:
    from fieldbot_machine.drivers.relay_link import RelayBank
    from fieldbot_machine.drivers.relays import link_failure

    round_trips_s = []
    with closing(RelayBank(settings)) as bank:
        for _ in range(_ASKED):
            started_s = time.monotonic()
            if error := bank.probe():
                yield _failed(RELAYS, explain(link_failure(error, settings)))
                return
            round_trips_s.append(time.monotonic() - started_s)
    text = (
        f"the bank answers in {median(round_trips_s) * 1000:.0f} ms; with the profile running, the delay is checked too"
    )
    yield Finding("ok", RELAYS, text)


def _running(name: str, warning: str | None, values: Mapping[str, str], settings: Settings) -> Iterator[Finding]:
    if warning:
        yield _failed(name, warning)
    else:
        shown = (f"{key} {value}" for key, value in values.items() if not key.endswith(("(Hz)", "dropped")))
        yield Finding("ok", name, f"the link is up: {', '.join(shown)}")
    if (
        "delay (s)" in values
        and abs((delay_s := float(values["delay (s)"])) - settings.relays.delay_s) > _DELAY_SLACK_S
    ):
        text = f"commands take {delay_s:g} s to reach the bank, but relays.delay_s is {settings.relays.delay_s:g}"
        yield Finding("warning", name, text, f"set relays.delay_s to {delay_s:g}")


def _failed(name: str, sentence: str) -> Finding:
    return Finding("error", name, sentence, "see docs/hardware.md")
