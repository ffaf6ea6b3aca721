"""What a profile is made of: stages, and the topics between them. The runners know nothing else of it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fieldbot_core.causes import Reason
from fieldbot_core.errors import InputError
from fieldbot_core.settings import Settings
from fieldbot_core.values import Floats
from fieldbot_machine.strain import Strain
from fieldbot_perception.backends.choice import Opener, open_backend

Outputs = Iterable[object]
Method = Callable[..., Outputs | None]


@dataclass(frozen=True)
class Surroundings:
    """What a runner gives each stage that it makes."""

    settings: Settings
    base_from: Callable[[str], Floats | None] = lambda _: None
    """The transform from a named frame to the base frame, if it is known."""
    opener: Opener = open_backend
    namespace: str = ""
    folder: Path | None = None
    """For a replay or a simulation: it takes all files, in place of the folders in the settings."""


class Stage:
    """A method takes a value and the time, and gives values. Each goes to the stage's topics that carry its type."""

    warning: str | None = None
    """For `/diagnostics`."""
    strain = Strain.NONE
    """On a machine, the runner says here what to give up so that the computer keeps up."""

    def start(self) -> Outputs:
        return ()

    def refuse(self, source: str, error: InputError, now_s: float) -> Outputs:
        """Called in place of a method, or after it, when an input or a timer has failed."""
        return ()

    def report(self, now_s: float) -> dict[str, object]:
        """Values for `/diagnostics`."""
        return {}

    def close(self, now_s: float) -> Outputs:
        return ()


@dataclass(frozen=True)
class Answer:
    """What a service's method gives, among its other outputs."""

    refusal: Reason | None


@dataclass(frozen=True)
class Topic:
    name: str
    carries: Any
    """The type of its values."""


@dataclass(frozen=True)
class Input:
    topic: Topic
    method: Method
    source: object = None
    """If set, the method gets it first, so that one method can serve several topics."""
    needed: bool = False
    """The stage can do nothing while this topic is silent."""

    def deliver(self, stage: Stage, value: object, now_s: float) -> Outputs:
        return self.method(stage, *(() if self.source is None else (self.source,)), value, now_s) or ()


@dataclass(frozen=True)
class Timer:
    period_s: float
    method: Callable[..., Outputs]
    steady: bool = False
    """It runs on when ROS time stands still, and the stage is told of that."""


@dataclass(frozen=True)
class Wiring:
    """A named stage in its place in a profile."""

    name: str
    make: Callable[[Surroundings], Stage]
    inputs: Sequence[Input]
    outputs: Sequence[Topic]
    timers: Sequence[Timer] = ()
    services: Sequence[Input] = ()
    beside: str | None = None
    """A light stage may run in the node of the one with this name. It then has no timers or services."""
    alone: bool = False
    """It has a process to itself, so that it can stop the machine whatever becomes of the others."""
    waits_its_turn: bool = False
    """In a shared process, its work on pictures gives way to the steering and the search for people."""

    def routed(self, values: Outputs) -> Iterator[tuple[Topic, Any]]:
        return ((topic, value) for value in values for topic in self.outputs if isinstance(value, topic.carries))
