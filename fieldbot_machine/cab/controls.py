"""What a page may do to the machine. However many requests come, few reach the gate."""

import asyncio
import math
import time
from concurrent.futures import Future
from typing import Any

from aiohttp import web

from fieldbot_machine.cab import topics as cab_topics
from fieldbot_machine.cab.heard import FRESH_S
from fieldbot_machine.ros.cab_node import CabNode

_GAP_S = 0.05
"""Between two messages of one kind to the gate."""
_ANSWER_S, _STOP_AGAIN_S, _STOP_TRIES = 2.0, 0.1, 20
_NO_ANSWER = "the gate does not answer"


class Controls:
    """The caller that engaged holds the lease. Only its own requests renew it: the cab has no timer for that."""

    def __init__(self, node: CabNode) -> None:
        self._node = node
        self.holder: str | None = None
        self._beat_s = self._stop_asked_s = self._stop_sent_s = -math.inf
        self._stopping: asyncio.Task[None] | None = None
        self._turn = asyncio.Lock()

    def renew(self, caller: str) -> None:
        if caller == self.holder and time.monotonic() - self._beat_s >= _GAP_S:
            self._beat_s = time.monotonic()
            self._node.send(cab_topics.HEARTBEAT, True)

    async def engage(self, caller: str, seen_s: float) -> None:
        """`seen_s` is the time of the status that the caller acted on. A request that was held up must not set off."""
        async with self._turn:
            await asyncio.sleep(_GAP_S)
            if self._node.heard.age_s(self._node.machine.pulse) > FRESH_S:
                raise web.HTTPServiceUnavailable(text=_NO_ANSWER)
            if not time.monotonic() - self._node.machine.settings.cab.lease_s < seen_s <= time.monotonic():
                raise web.HTTPConflict(text="the request was too long on its way")
            if seen_s <= self._stop_asked_s or (self._stopping and not self._stopping.done()):
                raise web.HTTPConflict(text="stop has been pressed since")
            self.holder = None  # The gate may engage even if its answer is lost.
            answer = await _answer(self._node.engage(True), _ANSWER_S)
            if not answer.success:
                raise web.HTTPConflict(text=answer.message)
            self.holder = caller if seen_s > self._stop_asked_s else None

    async def stop(self) -> None:
        """It waits for no other request. Should its call be lost, the lease runs out."""
        self.holder, self._stop_asked_s = None, time.monotonic()
        if self._stopping is None or self._stopping.done():
            self._stopping = asyncio.create_task(self._stop())
        await asyncio.shield(self._stopping)

    async def adjust(self, name: str, value: float) -> None:
        async with self._turn:
            await asyncio.sleep(_GAP_S)
            (result,) = (await _answer(self._node.adjust(name, value), _ANSWER_S)).results
        if not result.successful:
            raise web.HTTPConflict(text=result.reason)

    async def _stop(self) -> None:
        await asyncio.sleep(self._stop_sent_s + _GAP_S - time.monotonic())
        calls = set()
        for _ in range(_STOP_TRIES):
            self._stop_sent_s = time.monotonic()
            calls.add(asyncio.wrap_future(self._node.engage(False)))
            answered, _ = await asyncio.wait(calls, timeout=_STOP_AGAIN_S, return_when=asyncio.FIRST_COMPLETED)
            if answered:
                return
        raise web.HTTPServiceUnavailable(text=_NO_ANSWER)


async def _answer(call: Future[Any], limit_s: float) -> Any:
    try:
        return await asyncio.wait_for(asyncio.wrap_future(call), limit_s)
    except asyncio.TimeoutError:
        raise web.HTTPServiceUnavailable(text=_NO_ANSWER) from None
