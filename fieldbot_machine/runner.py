"""Runs a profile in one process, on a clock that the caller moves: for replay, the simulator and tuning."""

import math
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future
from functools import partial
from typing import Any, Protocol

from fieldbot_core.causes import Reason
from fieldbot_core.errors import InputError, SetupError
from fieldbot_machine.graph import Answer, Outputs, Surroundings, Topic, Wiring
from fieldbot_machine.values import Capture

LONGEST_STEP_S = 1.0
"""Timers skip the rest of a longer silence."""
_SAME_S = 1e-6
Reports = dict[str, dict[str, Any]]
"""By stage: its last report."""
_Routed = list[tuple[Topic, object]]


class Runner(Protocol):
    """A running profile, as whoever plays its sensors sees it."""

    now_s: float

    def listen(self, topic: Topic, callback: Callable[[Any], None]) -> None: ...

    def advance(self, now_s: float) -> None:
        """Moves the clock."""

    def send(self, topic: Topic, value: object) -> None: ...

    def settle(self) -> None:
        """Returns when the stages have done all that is due by now."""

    def engage(self) -> None: ...

    def close(self) -> Reports: ...


class LocalRunner:
    """Bad input is refused as in a node. An impossible set-up is raised, since nobody can mend it meanwhile."""

    def __init__(self, graph: Sequence[Wiring], around: Surroundings) -> None:
        self._graph, self.now_s = graph, -math.inf
        self._stages = {wiring.name: wiring.make(around) for wiring in graph}
        self._listeners: dict[str, list[Callable[[Any], None]]] = defaultdict(list)
        self._queue: deque[tuple[Topic, object]] = deque()
        self._timers = [(wiring, timer) for wiring in graph for timer in wiring.timers]
        self._due_s = [math.inf] * len(self._timers)
        self._begun: dict[str, deque[Future[_Routed]]] = {wiring.name: deque() for wiring in graph}
        for wiring in graph:
            for each in wiring.inputs:
                self.listen(each.topic, partial(self._call, wiring, each.topic.name, each.deliver))
            self._queue += wiring.routed(self._stages[wiring.name].start())

    def listen(self, topic: Topic, callback: Callable[[Any], None]) -> None:
        self._listeners[topic.name].append(callback)

    def advance(self, now_s: float) -> None:
        is_step = 0 <= now_s - self.now_s <= LONGEST_STEP_S
        self._run_timers(min(now_s - _SAME_S, self.now_s + LONGEST_STEP_S))
        self.now_s = now_s
        if not is_step:
            self._due_s = [now_s] * len(self._timers)

    def expect(self, stage: str, topic: Topic, capture: Capture, now_s: float, thread: Executor) -> None:
        """Tells a stage of a picture that will be sent at that time. Tell it of all pictures, in order, or of none.

        If it needs only pictures, it starts at once in `thread`, which does one thing at a time. The results are the
        same, and go out when the picture is sent.
        """
        (wiring,) = (each for each in self._graph if each.name == stage)
        for each in wiring.inputs if _needs_only_pictures(wiring) else ():
            if each.topic == topic:
                work = partial(self._outputs, wiring, topic.name, each.deliver, capture, now_s)
                self._begun[stage].append(thread.submit(work))

    def send(self, topic: Topic, value: object) -> None:
        self._queue.append((topic, value))
        self._deliver()

    def settle(self) -> None:
        now_s = self.now_s
        self._run_timers(now_s + _SAME_S)
        self.now_s = now_s

    def engage(self) -> None:
        self.call_service("engage", True)

    def call_service(self, name: str, value: object) -> Reason | None:
        """Returns the reason for a refusal."""
        ((wiring, service),) = ((own, each) for own in self._graph for each in own.services if each.topic.name == name)
        outputs = list(service.deliver(self._stages[wiring.name], value, self.now_s))
        self._queue += wiring.routed(outputs)
        self._deliver()
        return next(each.refusal for each in outputs if isinstance(each, Answer))

    def close(self) -> Reports:
        for wiring in self._graph:
            self._queue += wiring.routed(self._stages[wiring.name].close(self.now_s))
            self._deliver()
        return {name: stage.report(self.now_s) for name, stage in self._stages.items()}

    def _run_timers(self, until_s: float) -> None:
        while (due_s := min(self._due_s, default=math.inf)) <= until_s:
            index = self._due_s.index(due_s)
            wiring, timer = self._timers[index]

            self.now_s = max(self.now_s, min(due_s, until_s - _SAME_S))
            self._due_s[index] = round(due_s + timer.period_s, 6)  # Rounded, so that errors do not add up.
            self._call(wiring, wiring.name, timer.method)
            self._deliver()

    def _call(self, wiring: Wiring, source: str, method: Callable[..., Outputs], *value: object) -> None:
        begun = self._begun[wiring.name]
        self._queue += begun.popleft().result() if begun else self._outputs(wiring, source, method, *value, self.now_s)

    def _outputs(self, wiring: Wiring, source: str, method: Callable[..., Outputs], *given: Any) -> _Routed:
        """`given` are the value, if there is one, and the time."""
        stage, outputs = self._stages[wiring.name], _Routed()
        try:
            outputs += wiring.routed(method(stage, *given))
        except SetupError:
            raise
        except InputError as error:
            outputs += wiring.routed(stage.refuse(source, error, given[-1]))
        return outputs

    def _deliver(self) -> None:
        while self._queue:
            topic, value = self._queue.popleft()
            for callback in self._listeners[topic.name]:
                callback(value)


def _needs_only_pictures(wiring: Wiring) -> bool:
    return not (wiring.timers or wiring.services) and all(each.topic.carries is Capture for each in wiring.inputs)
