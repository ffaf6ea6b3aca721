"""The cab's process: the node in one thread, and the server in another."""

import asyncio
import threading

from aiohttp import web

from fieldbot_core.errors import InputError
from fieldbot_machine.cab.pairing import addresses, load_secret, write_codes
from fieldbot_machine.cab.server import application
from fieldbot_machine.ros.cab_node import CabNode
from fieldbot_machine.ros.isolation import drop_unread_output
from fieldbot_machine.ros.node import ros_process

_AGAIN_S, _CLOSING_S = 2.0, 0.2


def main(name: str) -> None:
    drop_unread_output()
    # With shared memory, a cab that hangs or is killed would hold up every node that sends to it.
    with ros_process(0) as signals:
        node, ended = CabNode(), threading.Event()
        server = threading.Thread(target=lambda: asyncio.run(_serve(node, ended)))
        server.start()
        try:
            while not signals and server.is_alive():
                node.spinner.spin_once(timeout_sec=0.1)
        finally:
            ended.set()
            server.join()
            node.spinner.shutdown()
            node.destroy_node()


async def _serve(node: CabNode, ended: threading.Event) -> None:
    """A port may come free, and a network may come up, after the start."""
    cab, said = node.settings.cab, ""
    while not ended.is_set():
        try:
            await _listen(node, ended)
        except (OSError, InputError) as error:
            if str(error) != said:
                said, settings = str(error), "cab.host, cab.port and cab.folder"
                node.get_logger().error(f"no cab page on {cab.host}:{cab.port} for now: {error}; check {settings}")
            await asyncio.to_thread(ended.wait, _AGAIN_S)


async def _listen(node: CabNode, ended: threading.Event) -> None:
    cab = node.settings.cab
    secret = load_secret(cab) if cab.needs_pairing else None
    runner = web.AppRunner(application(node, secret), access_log=None, shutdown_timeout=_CLOSING_S)
    await runner.setup()
    try:
        await web.TCPSite(runner, cab.host, cab.port).start()
        pairing = f"; to pair a device, scan the code from `cat {write_codes(cab, secret)}`" if secret else ""
        node.get_logger().info(f"the cab page is at {' and '.join(addresses(cab))}{pairing}")
        await asyncio.to_thread(ended.wait)
    finally:
        await runner.cleanup()
