"""The part of the API that concerns the field: its map, choosing another, the report and the exports."""

import asyncio
import json
import re
from pathlib import Path

from aiohttp import web

from fieldbot_core.errors import InputError
from fieldbot_core.field_settings import FieldSettings
from fieldbot_core.schema import validate
from fieldbot_machine.cab.commands import Commands
from fieldbot_machine.cab.field_file import field_of, newest_shift
from fieldbot_machine.cab.field_map import FieldMap
from fieldbot_machine.cab.topics import FIELD_CHOICE
from fieldbot_machine.ros.cab_node import CabNode
from fieldbot_nav.pickup.store import reading


def field_routes(node: CabNode, commands: Commands) -> list[web.RouteDef]:
    api = _FieldApi(node, commands)
    return [
        web.get("/api/map", api.map),
        web.get("/api/fields", api.fields),
        web.post("/api/field", api.choose),
        web.get("/api/files/report.{form:json|html}", api.report),
        web.get("/api/files/field.{form:csv|geojson|gpkg}", api.export),
    ]


class _FieldApi:
    def __init__(self, node: CabNode, commands: Commands) -> None:
        self._node, self._heard, self._commands = node, node.heard, commands
        self._map = FieldMap(node.machine, node.heard)

    async def map(self, request: web.Request) -> web.Response:
        epoch, version = request.query.get("epoch", ""), request.query.get("version", "0")
        if not re.fullmatch(r"[0-9]{1,12}", version):
            raise InputError("version must be a whole number")
        text = await asyncio.to_thread(lambda: json.dumps(self._map.since(epoch, int(version))))
        return web.json_response(text=text)

    async def fields(self, request: web.Request) -> web.Response:
        files = Path(self._node.machine.settings.pickup.map_folder).expanduser().glob("*")
        return web.json_response(sorted(set(filter(None, [*map(field_of, files), self._heard.field]))))

    async def choose(self, request: web.Request) -> web.Response:
        """A new name starts a field."""
        validate(FieldSettings, {"name": (name := request.query.get("name", ""))}, "the field")
        if self._node.machine.is_simulated:
            raise web.HTTPConflict(text="a simulation has only its own field")
        if self._heard.may_move:
            raise web.HTTPConflict(text="stop the machine first")
        self._node.send(FIELD_CHOICE, name)
        return web.json_response({})

    async def report(self, request: web.Request) -> web.Response:
        """Of the present shift."""
        with reading(self._file()) as database:
            words = "report", str(self._file()), f"--shift={newest_shift(database)}"
        if request.match_info["form"] == "json":
            return web.json_response(await self._commands.printed(*words))
        return web.Response(body=await self._commands.file("html", *words))

    async def export(self, request: web.Request) -> web.Response:
        return web.Response(body=await self._commands.file(request.match_info["form"], "export", str(self._file())))

    def _file(self) -> Path:
        if self._heard.map_file is None:
            raise web.HTTPConflict(text="only film_recovery keeps a field's file")
        return self._heard.map_file
