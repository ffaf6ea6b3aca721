"""The connection to a Modbus TCP relay bank. It has a thread of its own, since each write waits for its answer."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from statistics import fmean
from typing import Any

from pymodbus.client import ModbusTcpClient
from pymodbus.exceptions import ModbusException

from fieldbot_core.driver_settings import host_and_port
from fieldbot_core.settings import Settings
from fieldbot_machine.drivers.values import Exchange

_HOLD_S, _RETRY_S = 0.1, 0.1
NO_ANSWER = "no answer"


class RelayBank:
    """Each call gives None or what went wrong. After a failure, the next one connects anew."""

    def __init__(self, settings: Settings) -> None:
        logging.getLogger("pymodbus").setLevel(logging.CRITICAL)  # It would log each attempt to connect.
        host, port = host_and_port(settings.relays.address or "")
        self._client = ModbusTcpClient(host, port=port, timeout=settings.gate.max_silence_s, retries=0)
        self._relays, self._count = settings.relays, settings.suction.nozzles

    def write(self, coils: tuple[bool, ...]) -> str | None:
        return self._ask(self._client.write_coils, values=list(coils))

    def probe(self) -> str | None:
        """Reads the coils, which changes nothing."""
        return self._ask(self._client.read_coils, count=self._count)

    def close(self) -> None:
        self._client.close()

    def _ask(self, request: Callable[..., Any], **what: object) -> str | None:
        first, unit = self._relays.first_coil, self._relays.unit
        try:
            answer = request(first, **what, device_id=unit)
        except (ModbusException, OSError):
            self.close()
            return NO_ANSWER
        if not answer.isError():
            return None
        return (
            f"the relay bank refuses coils {first} to {first + self._count - 1} of unit {unit}; "
            "check relays.unit, relays.first_coil and suction.nozzles"
        )


class RelayLink:
    """Writes the newest command. When none comes, it closes the valves, whatever has become of the node."""

    def __init__(self, settings: Settings) -> None:
        self._bank, self._closed = RelayBank(settings), (False,) * settings.suction.nozzles
        self._commands: deque[tuple[tuple[bool, ...], float]] = deque(maxlen=100)
        self._done: deque[Exchange] = deque(maxlen=100)
        self._wake, self._ending = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def put(self, coils: tuple[bool, ...], age_s: float) -> None:
        self._commands.append((coils, time.monotonic() - age_s))
        self._wake.set()

    def exchanges(self) -> list[Exchange]:
        """Those since the last call."""
        return [self._done.popleft() for _ in range(len(self._done))]

    def close(self) -> None:
        self._ending.set()
        self._wake.set()
        self._thread.join()

    def _run(self) -> None:
        while not self._ending.is_set():
            is_woken = self._wake.wait(_HOLD_S)
            self._wake.clear()
            commands = [self._commands.popleft() for _ in range(len(self._commands))]
            if commands or not is_woken:
                self._write(commands or [(self._closed, time.monotonic())])
        if self._bank.write(self._closed):
            self._bank.write(self._closed)
        self._bank.close()

    def _write(self, commands: list[tuple[tuple[bool, ...], float]]) -> None:
        """Any of the commands that waited might have been the one to open a valve, so the delay is their mean."""
        started_s = time.monotonic()
        error = self._bank.write(commands[-1][0])
        self._done.append(Exchange((started_s + time.monotonic()) / 2 - fmean(at_s for _, at_s in commands), error))
        if error:
            self._ending.wait(_RETRY_S)
            self._commands.clear()
