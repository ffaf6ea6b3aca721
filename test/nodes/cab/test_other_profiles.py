"""The cab of a fixed camera, and of `fieldbot run sim`."""

import json
import subprocess
import sys
import time
from types import SimpleNamespace

import psutil

from fieldbot_tools.nodes.browser import free_port, is_listening, wait_for

from cab_support import ask, keep, serving, shows
from support import as_options, field_picture


def test_site_watch_shows_its_camera_and_its_events_and_has_no_buttons_that_drive(open_page, tmp_path):
    zones = {"site.zones.pit": [[0.1, 0.5], [0.6, 0.5], [0.6, 1.0]], "people.max_hz": 4, "excavator.max_hz": 2}
    with serving("site_watch", tmp_path, zones) as site:
        page = open_page(site)
        shows(page, "#stale", "Nothing is being watched")
        site.bed.cameras["front"] = field_picture(), None
        shows(page, "#state", "Watching")
        page.locator("#pictures figure:not(.blank) polygon").first.wait_for()
        event = {"data": json.dumps({"kind": "enters", "label": "person", "zone": "<i>pit</i>"})}
        wait_for(lambda: site.bed.outlet("site/events").listeners)
        wait_for(lambda: site.bed.send("site/events", event) or ask(site, "GET", "status")[1]["events"])
        shows(page, "#events", "Entered: a person (<i>pit</i>)")
        page.locator("body.ringing[data-alarm=person]").wait_for()
        keep(page, "site")
        assert not page.locator("#stop").is_visible()
        assert ask(site, "POST", "engage")[0] == 404


def test_the_simulated_machine_waits_for_the_page_and_the_run_outlives_the_cab(tmp_path):
    cab = SimpleNamespace(host="127.0.0.1", port=free_port(), secret="")
    changes = {"sim.scenario": "seedlings", "sim.length_m": 5, "people.enabled": False, "replay.video": False}
    options = [*as_options(changes | {"cab.port": cab.port, "cab.lease_s": 5}), "--out", tmp_path / "run"]

    def status():
        return ask(cab, "GET", "status")[1] if is_listening(cab.host, cab.port) else {}

    with (tmp_path / "log").open("w") as log:
        run = subprocess.Popen([sys.executable, "-m", "fieldbot_tools", "run", "sim", *options], stderr=log)
    try:
        wait_for(lambda: (status().get("speed_m_s") or 0) > 0.9, 120)
        assert ask(cab, "POST", "stop")[0] == 200
        first = status()["run"]
        (process,) = (each for each in psutil.Process(run.pid).children() if "cab" in each.cmdline())
        process.kill()
        time.sleep(1)
        wait_for(lambda: status().get("run", first) != first and status()["speed_m_s"] == 0)
        wait_for(lambda: ((now := status())["state"], now["cause"]) == ("disengaged", "cab_stop"))
        assert ask(cab, "POST", "engage")[0] == 200
        wait_for(lambda: status() and ask(cab, "GET", "map")[1]["worked_ha"] > 0)
        assert run.wait(120) == 0
    finally:
        run.terminate()
        run.wait()
    assert f"http://127.0.0.1:{cab.port}/" in (tmp_path / "log").read_text()
    assert json.loads((tmp_path / "run/summary.json").read_text())["distance_m"] >= 5
