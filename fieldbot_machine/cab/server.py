"""The page's files and its API."""

import math
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any
from uuid import uuid4

from aiohttp import web

from fieldbot_core.errors import InputError
from fieldbot_machine.cab.access import guard
from fieldbot_machine.cab.commands import Commands
from fieldbot_machine.cab.controls import Controls
from fieldbot_machine.cab.field_api import field_routes
from fieldbot_machine.cab.pairing import code_picture
from fieldbot_machine.cab.status import status
from fieldbot_machine.coverage import Coverage
from fieldbot_machine.ros.cab_node import CabNode

PAGE = Path(__file__).parent / "page"
_MOST_BYTES = 2048
_ADJUSTED = ("speed_m_s", "nudge_m")


def application(node: CabNode, secret: str | None) -> web.Application:
    commands = Commands(node.machine)
    api = _Api(node, secret, commands)
    routes = [
        web.get("/api/machine", api.machine),
        web.get("/api/status", api.status),
        web.get(r"/api/pictures/{number:\d{1,3}}", api.picture),
        web.get("/api/setup", api.setup),
        web.get("/api/pairing.png", api.pairing),
        web.post("/api/doctor", api.doctor),
        web.get("/", _index),
        web.static("/page", PAGE),
    ]
    if node.machine.drives:
        routes += [
            web.post("/api/engage", api.engage),
            web.post("/api/stop", api.stop),
            web.post("/api/adjust", api.adjust),
            web.get("/api/cover.svg", api.cover),
            *field_routes(node, commands),
        ]
    app = web.Application(middlewares=[guard(node.machine.settings.cab.host, secret)], client_max_size=_MOST_BYTES)
    app.add_routes(routes)
    return app


class _Api:
    def __init__(self, node: CabNode, secret: str | None, commands: Commands) -> None:
        self._node, self._machine, self._heard, self._secret = node, node.machine, node.heard, secret
        self._controls, self._commands = Controls(node), commands
        self._run = {"run": uuid4().hex}
        """By this a page knows that the cab has been started again."""

    async def machine(self, request: web.Request) -> web.Response:
        return web.json_response(self._machine.described() | self._run)

    async def status(self, request: web.Request) -> web.Response:
        self._controls.renew(caller := _caller(request))
        own = {"seen_s": time.monotonic(), "holds": caller == self._controls.holder and self._heard.may_move}
        return web.json_response(status(self._machine, self._heard) | own | self._run)

    async def engage(self, request: web.Request) -> web.Response:
        await self._controls.engage(_caller(request), _number("seen_s", request.query.get("seen_s", time.monotonic())))
        return web.json_response({})

    async def stop(self, request: web.Request) -> web.Response:
        await self._controls.stop()
        return web.json_response({})

    async def adjust(self, request: web.Request) -> web.Response:
        given = [name for name in _ADJUSTED if name in request.query]
        if len(given) != 1:
            raise InputError(f"give one of {' and '.join(_ADJUSTED)}")
        await self._controls.adjust(f"steering.{given[0]}", _number(given[0], request.query[given[0]]))
        return web.json_response({})

    async def picture(self, request: web.Request) -> web.Response:
        """No content while that camera has no fresh picture."""
        if (number := int(request.match_info["number"])) >= len(self._machine.previews):
            raise web.HTTPNotFound(text=f"there is no picture {number}")
        self._node.note_watcher()
        if (preview := self._heard.fresh(self._machine.previews[number])) is None:
            return web.Response(status=204)
        return web.Response(body=bytes(preview.data), content_type="image/jpeg")

    async def cover(self, request: web.Request) -> web.Response:
        self._node.note_watcher()
        plan = Coverage(self._machine.jobs, self._node.cameras(), self._machine.settings).svg()
        return web.Response(text=plan, content_type="image/svg+xml")

    async def setup(self, request: web.Request) -> web.Response:
        views = {camera: asdict(view) for camera, view in self._heard.views.items()}
        return web.json_response({"nodes": self._heard.reports(), "views": views})

    async def pairing(self, request: web.Request) -> web.Response:
        if self._secret is None:
            raise web.HTTPNotFound(text="on loopback, no device is paired")
        return web.Response(body=code_picture(f"http://{request.host}/", self._secret), content_type="image/png")

    async def doctor(self, request: web.Request) -> web.Response:
        if self._machine.is_simulated:
            raise web.HTTPConflict(text="the doctor checks only a real machine")
        if self._heard.may_move:
            raise web.HTTPConflict(text="stop the machine first")
        return web.json_response(await self._commands.doctor())


async def _index(request: web.Request) -> web.FileResponse:
    return web.FileResponse(PAGE / "index.html")


def _caller(request: web.Request) -> str:
    """Each page names itself. A program need not."""
    return f"{request.remote} {request.query.get('page', '')}"


def _number(name: str, given: Any) -> float:
    try:
        if math.isfinite(number := float(given)):
            return number
    except ValueError:
        pass
    raise InputError(f"{name} must be a number")
