"""What was seen of a live graph or a bag, in the one form that the checks read."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from fieldbot_core.causes import Cause, Reason
from fieldbot_core.errors import InputError
from fieldbot_core.jobs import Job, cameras_of
from fieldbot_core.rig import Rig
from fieldbot_core.settings import Settings
from fieldbot_core.values import Floats
from fieldbot_core.view import View
from fieldbot_machine.ros.incoming import seconds
from fieldbot_tools.recordings.bag import Bag
from fieldbot_tools.recordings.bag_files import is_bag

_MOST_MESSAGES, _MOST_FIXES = 3000, 100


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "warning", "error"]
    subject: str
    text: str
    fix: str | None = None


@dataclass
class Stream:
    topic: str
    times_s: list[tuple[float, float]] = field(default_factory=list)
    """Each message's stamp and arrival."""
    last: list[Any] = field(default_factory=list)
    """The newest few messages."""

    def add(self, message: Any, arrived_s: float) -> None:
        self.times_s.append((seconds(message.header.stamp), arrived_s))
        self.last = [*self.last[-7:], message]


@dataclass
class Observed:
    types: dict[str, str]
    """Of all topics."""
    streams: dict[str, Stream] = field(default_factory=dict)
    """By the cameras' names, and `odom`."""
    rigs: dict[str, Rig] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    base_from: Callable[[str], Floats | None] = lambda _: None
    fixes: list[tuple[Any, float]] = field(default_factory=list)
    """Messages, each with its arrival."""
    imu: Any = None
    running: dict[str, tuple[str | None, dict[str, str]]] = field(default_factory=dict)
    """By node: its warning and its values in `/diagnostics`."""
    awaits_board: bool = False
    """Odometry and fixes will come from a steering board, once the profile runs."""
    views: dict[str, View] = field(default_factory=dict)
    view_faults: dict[tuple[Cause, str], Reason] = field(default_factory=dict)

    def add_view(self, result: View | Reason) -> None:
        if isinstance(result, View):
            self.views[result.camera] = result
        elif "error" not in result.details:
            self.view_faults[result.cause, result.source] = result


def open_bag(path: Path, jobs: tuple[Job, ...], lone: str, settings: Settings) -> Bag:
    if not path.exists() or not is_bag(path):
        raise InputError(f"{path} is not a bag")
    return Bag(path, cameras_of(jobs), lone, settings)


def observe_bag(bag: Bag) -> Observed:
    names = bag.cameras | ({bag.odometry: "odom"} if bag.odometry else {})
    observed = Observed(bag.files.types, {name: Stream(topic) for topic, name in names.items()}, bag.rigs)
    observed.base_from, observed.imu = bag.base_from, next(map(bag.files.first, bag.imus), None)
    for _, arrived_s, decode in islice(bag.files.messages(bag.fixes), _MOST_FIXES):
        with suppress(InputError):
            observed.fixes.append((decode(), arrived_s))
    for _, (topic, arrived_s, decode) in zip(range(_MOST_MESSAGES), bag.files.messages(names), strict=False):
        try:
            observed.streams[names[topic]].add(decode(), arrived_s)
        except InputError as error:
            observed.findings = [Finding("warning", topic, str(error), "record again; replay skips such messages")]
    observed.findings += [
        Finding("warning", "bag", note, "record every camera, and end with Ctrl-C") for note in bag.notes
    ]
    return observed
