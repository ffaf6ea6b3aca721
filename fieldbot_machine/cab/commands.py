"""Runs `fieldbot` commands for the page. Each gets a process of its own, so that the cab stays small and quick."""

import asyncio
import json
import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from aiohttp import web

from fieldbot_core.config import save_settings
from fieldbot_machine.cab.machine import Machine

_LIMIT_S, _NICENESS = 300.0, 7
_ENVIRONMENT = dict(os.environ)
"""As the process was started, before it chose a DDS profile without shared memory for itself."""


class Commands:
    def __init__(self, machine: Machine) -> None:
        self._machine, self._turn = machine, asyncio.Lock()

    async def doctor(self) -> Any:
        """Its findings."""
        with tempfile.TemporaryDirectory() as folder:
            save_settings(self._machine.settings, config := Path(folder) / "settings.yaml")
            where = [f"--profile={self._machine.profile}", f"--namespace={self._machine.around.namespace}"]
            return await self.printed("doctor", "--seconds=3", f"--config={config}", *where)

    async def printed(self, *words: str) -> Any:
        """What the command prints with `--json`."""
        return json.loads((await self._run(*words, "--json")).splitlines()[-1])

    async def file(self, suffix: str, *words: str) -> bytes:
        """What the command writes to `--out`."""
        with tempfile.TemporaryDirectory() as folder:
            await self._run(*words, f"--out={(out := Path(folder) / f'out.{suffix}')}")
            return await asyncio.to_thread(out.read_bytes)

    async def _run(self, *words: str) -> bytes:
        """One at a time. The doctor times messages, and so must not be kept waiting."""
        is_doctor = words[0] == "doctor"
        if self._turn.locked():
            raise web.HTTPConflict(text="the machine is busy with another report or check")
        async with self._turn:
            process = await asyncio.create_subprocess_exec(
                *("nice", f"-n{0 if is_doctor else _NICENESS}", sys.executable, "-m", "fieldbot_tools", *words),
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.PIPE,
                env=_ENVIRONMENT,
            )
            try:
                printed, errors = await asyncio.wait_for(process.communicate(), _LIMIT_S)
            except asyncio.TimeoutError:
                raise web.HTTPGatewayTimeout(text=f"`fieldbot {words[0]}` took over {_LIMIT_S:g} s") from None
            finally:
                with suppress(ProcessLookupError):
                    process.kill()
        if process.returncode and not (is_doctor and printed):
            said = errors.decode(errors="replace").strip().rpartition("\n")[2]
            raise web.HTTPConflict(text=said.removeprefix("Error: "))
        return printed
