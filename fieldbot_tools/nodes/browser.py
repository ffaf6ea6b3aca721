"""The system's Chromium on the cab page, beside a testbed. For the tests and the benchmark."""

import shutil
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from importlib.util import find_spec
from typing import Any, TypeVar

from fieldbot_core.errors import InputError
from fieldbot_tools.nodes.background import meanwhile
from fieldbot_tools.nodes.testbed import Testbed

Result = TypeVar("Result")
_PATIENCE_S, _HOLD_S = 60.0, 3.0
TABLET, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 760}
_OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def find_chromium() -> str:
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if found is None or find_spec("playwright") is None:
        raise InputError("needs Chromium on the PATH, and `pip install playwright`")
    return found


@contextmanager
def chromium() -> Iterator[Any]:
    executable = find_chromium()
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver, driver.chromium.launch(executable_path=executable, args=_OFFLINE) as browser:
        yield browser


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def is_listening(host: str, port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((host, port)) == 0


def playing(bed: Testbed) -> AbstractContextManager[None]:
    """The testbed plays its sensors in a thread of its own, while this one waits for the browser."""

    def play(ended: threading.Event) -> None:
        while not ended.is_set():
            bed.wait(0.05)

    return meanwhile(play)


def wait_for(condition: Callable[[], Result], limit_s: float = _PATIENCE_S) -> Result:
    end_s = time.monotonic() + limit_s
    while not (result := condition()):
        if time.monotonic() > end_s:
            raise TimeoutError("gave up waiting")
        time.sleep(0.03)
    return result


def engage(page: Any, bed: Testbed) -> None:
    """Holds the button until the gate has engaged. On a busy computer that may take several tries."""

    def held() -> bool:
        page.locator("#engage").hover()
        page.mouse.down()
        with suppress(TimeoutError):
            wait_for(lambda: bed.status.state.may_move or page.locator("#engage").is_disabled(), _HOLD_S)
        page.mouse.up()
        return bed.status.state.may_move

    wait_for(held)
