"""A real pymodbus server on loopback as a relay bank, whose answers can be late or spoilt."""

import asyncio
import socket
import threading

from pymodbus.server import ModbusTcpServer
from pymodbus.simulator import DataType, SimData, SimDevice


class Bank:
    def __init__(self, coils=32):
        self.writes = []
        """The first coil and the states, for each write."""
        self.spoil = bytes
        """What becomes of each answer."""
        self.pause_s = 0.0
        self._coils, self._server, self._loop = coils, None, asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        # Bound but not listening, it keeps the port for this bank while the server is down.
        self._holder = socket.socket()
        self._holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._holder.bind(("127.0.0.1", 0))
        self.address = "{}:{}".format(*self._holder.getsockname())
        self.switch_on()

    @property
    def open(self):
        first, states = self.writes[-1]
        return [first + index for index, state in enumerate(states) if state]

    def switch_on(self):
        self._run(self._serve())

    def switch_off(self):
        if self._server:
            self._run(self._server.shutdown())
        self._server = None

    def close(self):
        self.switch_off()
        self._run(self._drop_late_answers())
        self._holder.close()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()

    def _run(self, work):
        asyncio.run_coroutine_threadsafe(work, self._loop).result(60)

    async def _drop_late_answers(self):
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)

    async def _serve(self):
        async def note(function, _start, address, _count, _registers, values):
            await asyncio.sleep(self.pause_s)
            if function == 15 and values is not None:
                self.writes.append((address, tuple(values)))

        bits = [[SimData(0, values=[False] * self._coils, datatype=DataType.BITS)] for _ in range(2)]
        words = [[SimData(0, values=0, datatype=DataType.REGISTERS)] for _ in range(2)]
        self._server = ModbusTcpServer(
            SimDevice(1, (*bits, *words), action=note),
            address=self._holder.getsockname(),
            trace_packet=lambda sending, data: self.spoil(data) if sending else data,
        )
        await self._server.serve_forever(background=True)
