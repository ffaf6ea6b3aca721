"""What the tests of the cab page share."""

import http.client
import json
import os
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

from fieldbot_machine.cab.pairing import load_secret
from fieldbot_sim.scenarios import simulated_settings
from fieldbot_tools.nodes.browser import free_port, is_listening, playing
from fieldbot_tools.nodes.testbed import running

from support import settings

LEASE_S = 2.0


@contextmanager
def serving(profile, folder, changes):
    own = {"cab.enabled": True, "cab.port": free_port(), "cab.lease_s": LEASE_S, "view.enabled": False}
    own |= {"gate.max_age_s": 5.0, "gate.max_silence_s": 5.0, "gate.min_rate_hz": 0.2}
    folders = dict.fromkeys(("pickup.map_folder", "cab.folder", "site.folder"), str(folder))
    chosen = simulated_settings(settings(own | folders | changes))
    with running(profile, chosen, camera_hz=6) as bed:
        bed.listen("cmd_vel")
        host, port = chosen.cab.host, chosen.cab.port
        bed.until(lambda: is_listening(host, port) or bed.processes["cab"].poll())
        assert is_listening(host, port)
        secret = load_secret(chosen.cab) if chosen.cab.needs_pairing else ""
        with playing(bed):
            yield SimpleNamespace(bed=bed, settings=chosen, host=host, port=port, secret=secret, folder=folder)


def ask(machine, method, path, **headers):
    link = http.client.HTTPConnection(machine.host, machine.port, timeout=60)
    headers = {"Authorization": f"Bearer {machine.secret}"} | {k.replace("_", "-"): v for k, v in headers.items()}
    link.request(method, f"/api/{path}", headers=headers)
    answer = link.getresponse()
    body = answer.read()
    link.close()
    return answer.status, json.loads(body) if "json" in answer.getheader("Content-Type", "") else body


def shows(page, where, words):
    page.locator(where, has_text=words).first.wait_for()


def keep(page, name):
    """FIELDBOT_SCREENSHOTS names a folder for pictures to look at."""
    if folder := os.environ.get("FIELDBOT_SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{name}.png")
