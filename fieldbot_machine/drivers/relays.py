"""Switches the suction valves on a Modbus TCP relay bank."""

import math
from collections import deque
from collections.abc import Callable
from statistics import median

from fieldbot_core.causes import Cause, Reason
from fieldbot_core.errors import InputError, SetupError
from fieldbot_core.explanations import explain
from fieldbot_core.settings import Settings
from fieldbot_core.values import Valves
from fieldbot_machine.drivers.permit import Permit
from fieldbot_machine.drivers.relay_link import NO_ANSWER, RelayLink
from fieldbot_machine.graph import Outputs, Stage, Surroundings
from fieldbot_nav.safety.gate import RELAYS

TICK_S = 0.05
_DELAYS_KEPT = 15


def comes_too_late(delay_s: float, settings: Settings) -> bool:
    """The pulse is centred on the scrap, so it still meets it when it is up to half its length late."""
    return delay_s > settings.relays.delay_s + settings.suction.open_s / 2


def link_failure(error: str, settings: Settings) -> Reason:
    if error == NO_ANSWER:
        return Reason(Cause.LINK_LOST, RELAYS, {"device": "relay bank", "address": settings.relays.address})
    return SetupError(error).reason(RELAYS)


class RelayStage(Stage):
    def __init__(self, around: Surroundings, link: Callable[[Settings], RelayLink] = RelayLink) -> None:
        self._settings = around.settings
        self._link, self._permit = link(self._settings), Permit(self._settings.gate)
        self._closed = (False,) * self._settings.suction.nozzles
        self._delays_s: deque[float] = deque(maxlen=_DELAYS_KEPT)
        self._error: str | None = NO_ANSWER
        self._answered_s, self._is_open = -math.inf, False

    def add_engaged(self, engaged: bool, now_s: float) -> None:
        self._permit.hear(engaged, now_s)
        self._shut_if_due(now_s)

    def add_valves(self, valves: Valves, now_s: float) -> None:
        if len(valves.open) != len(self._closed):
            raise InputError(f"a command for {len(valves.open)} valves, but suction.nozzles is {len(self._closed)}")
        self._permit.revoke(self._problem(now_s))
        age_s = now_s - valves.stamp_s
        may_open = self._permit.holds(now_s) and abs(age_s) <= self._settings.gate.max_age_s
        self._is_open = may_open and any(valves.open)
        self._link.put(valves.open if may_open else self._closed, max(age_s, 0))

    def tick(self, now_s: float) -> Outputs:
        request = self._permit.request(self._problem(now_s), now_s)
        self.warning = explain(request) if isinstance(request, Reason) else None
        self._shut_if_due(now_s)
        return [request]

    def refuse(self, source: str, error: InputError, now_s: float) -> Outputs:
        request = self._permit.request(error.reason(RELAYS), now_s)
        self._shut_if_due(now_s)
        return [request]

    def report(self, now_s: float) -> dict[str, object]:
        return {"delay (s)": f"{median(self._delays_s):.3f}"} if self._delays_s else {}

    def close(self, now_s: float) -> Outputs:
        self._link.close()
        return ()

    def _problem(self, now_s: float) -> Reason | None:
        for exchange in self._link.exchanges():
            self._error, self._answered_s = exchange.error, now_s
            if exchange.error:
                self._permit.revoke(link_failure(exchange.error, self._settings))
            else:
                self._delays_s.append(exchange.delay_s)
        if self._error or abs(now_s - self._answered_s) > self._settings.gate.max_silence_s:
            return link_failure(self._error or NO_ANSWER, self._settings)
        return Reason(Cause.LINK_SLOW, RELAYS) if comes_too_late(median(self._delays_s), self._settings) else None

    def _shut_if_due(self, now_s: float) -> None:
        if self._is_open and not self._permit.holds(now_s):
            self._is_open = False
            self._link.put(self._closed, 0.0)
