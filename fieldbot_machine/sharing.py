"""Lets a light stage run in another's node, since a process of its own would cost some 60 MB."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from fieldbot_core.errors import InputError
from fieldbot_machine.graph import Input, Method, Outputs, Stage, Surroundings, Wiring


def by_node(graph: Sequence[Wiring]) -> list[Wiring]:
    """One wiring for each node."""
    nodes = {wiring.name: wiring for wiring in graph if wiring.beside is None}
    for guest in graph:
        if guest.beside:
            nodes[guest.beside] = _joined(nodes[guest.beside], guest)
    return list(nodes.values())


class _Pair(Stage):
    def __init__(self, host: Wiring, guest: Wiring, around: Surroundings) -> None:
        self._host, self._guest = host.make(around), guest.make(around)

    def deliver(self, own: Sequence[Input], guests: Sequence[Input], value: object, now_s: float) -> Outputs:
        """The guest comes first, and what it gives goes out even if the host then refuses the value."""
        for stage, inputs in ((self._guest, guests), (self._host, own)):
            for each in inputs:
                yield from each.deliver(stage, value, now_s)
        self.warning = self._host.warning or self._guest.warning

    def on_host(self, *arguments: object, method: Method) -> Outputs:
        yield from method(self._host, *arguments) or ()
        self.warning = self._host.warning or self._guest.warning

    def start(self) -> Outputs:
        return [*self._host.start(), *self._guest.start()]

    def refuse(self, source: str, error: InputError, now_s: float) -> Outputs:
        return self._host.refuse(source, error, now_s)

    def report(self, now_s: float) -> dict[str, object]:
        return self._guest.report(now_s) | self._host.report(now_s)

    def close(self, now_s: float) -> Outputs:
        return [*self._guest.close(now_s), *self._host.close(now_s)]


def _joined(host: Wiring, guest: Wiring) -> Wiring:
    """A topic that both read is subscribed to once."""

    def shared(name: str) -> Input:
        own, guests = ([each for each in wiring.inputs if each.topic.name == name] for wiring in (host, guest))
        return Input(
            (own or guests)[0].topic,
            lambda pair, value, now_s: pair.deliver(own, guests, value, now_s),
            needed=any(each.needed for each in own),
        )

    return Wiring(
        host.name,
        partial(_Pair, host, guest),
        [shared(name) for name in dict.fromkeys(each.topic.name for each in (*host.inputs, *guest.inputs))],
        [*host.outputs, *guest.outputs],
        [replace(each, method=partial(_Pair.on_host, method=each.method)) for each in host.timers],
        [replace(each, method=partial(_Pair.on_host, method=each.method)) for each in host.services],
    )
