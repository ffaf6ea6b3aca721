"""The cab page in Chromium, and its API, on one running `film_recovery`."""

import signal
import socket
import threading
import time
from dataclasses import asdict
from urllib.parse import quote

import pytest

from fieldbot_core.causes import Cause
from fieldbot_core.progress import Way
from fieldbot_tools.bench.scene import view
from fieldbot_tools.nodes.browser import (
    PHONE,
    TABLET,
    engage,
    is_listening,
    wait_for,
)

from cab_support import LEASE_S, ask, keep, serving, shows

HOST = "127.0.0.2"
"""It is on loopback too, but not the default, and so needs pairing."""
HOSTILE = "<script>alert(1)<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    changes = {"cab.host": HOST, "field.name": "north", "people.max_hz": 3, "film.max_hz": 3}
    with serving("film_recovery", tmp_path_factory.mktemp("cab"), changes) as machine:
        machine.clear = {name: view(name, machine.settings) for name in ("front", "down")}
        yield machine


@pytest.fixture
def cab(machine):
    """It stands, and is ready."""
    machine.bed.cameras = dict(machine.clear)
    wait_for(lambda: ask(machine, "POST", "stop")[0] == 200)
    wait_for(lambda: (said := ask(machine, "GET", "status")[1])["state"] == "disengaged" and not said["refusal"])
    return machine


def speed(machine):
    return machine.bed.heard["cmd_vel"][-1].twist.linear.x


def assert_stops(machine, cause):
    wait_for(lambda: not machine.bed.status.state.may_move)
    assert machine.bed.status.reason.cause is cause
    wait_for(lambda: speed(machine) == 0)


def assert_stop_is_on_top(page, size):
    box = page.locator("#stop").bounding_box()
    assert min(box["width"], box["height"]) >= 60
    assert (box["x"] + box["width"] <= size["width"], box["y"] + box["height"] <= size["height"]) == (True, True)
    middle = [box["x"] + box["width"] / 2, box["y"] + box["height"] / 2]
    assert page.evaluate("([x, y]) => document.elementFromPoint(x, y).id", middle) == "stop"


@pytest.mark.parametrize(
    ("size", "locale", "working", "stopped"),
    [(TABLET, "en", "Working", "Stop was pressed"), (PHONE, "zh-CN", "作业中", "已按下停止")],
    ids=["tablet", "phone"],
)
def test_only_a_held_button_engages_and_stop_is_always_in_view(cab, open_page, size, locale, working, stopped):
    page = open_page(cab, size, locale=locale)
    page.locator("#engage:enabled").wait_for()
    page.evaluate("for (const kind of ['keydown', 'keyup']) engage.dispatchEvent(new KeyboardEvent(kind, {key: ' '}))")
    time.sleep(1.3)
    assert not cab.bed.status.state.may_move
    engage(page, cab.bed)
    wait_for(lambda: speed(cab) > 0)
    shows(page, "#state", working)
    wait_for(lambda: page.locator("#pictures figure:not(.blank)").count() == 3)
    assert page.locator("#lamps .lit").count()
    keep(page, f"working-{locale}")
    for name in ("field", "setup", "work"):
        page.locator(f"[data-view={name}]").tap()
        assert_stop_is_on_top(page, size)
        assert page.evaluate("document.querySelector('main').scrollWidth") <= size["width"]
    page.locator("#stop").tap()
    assert_stops(cab, Cause.CAB_STOP)
    shows(page, "#says", stopped)


def test_speed_and_nudge_reach_the_wheels_within_the_gates_limits(cab, open_page):
    page = open_page(cab)
    engage(page, cab.bed)
    page.locator("#slower").tap()
    shows(page, "#working", "3.0 km/h")
    wait_for(lambda: speed(cab) == pytest.approx(3 / 3.6))
    page.locator("#nudge-right").tap()
    shows(page, "#nudge", "1 cm ▶")
    assert "gate.max_speed_m_s" in ask(cab, "POST", "adjust?speed_m_s=9")[1]["error"]
    assert [ask(cab, "POST", f"adjust?{query}")[0] for query in ("nudge_m=nan", "", "nudge_m=0")] == [400, 400, 200]


def test_a_person_stops_it_with_an_alarm_that_is_seen_and_heard(cab, open_page):
    page = open_page(cab)
    engage(page, cab.bed)
    cab.bed.cameras = cab.clear | {"front": view("front", cab.settings, person_m=5)}
    assert_stops(cab, Cause.OBSTACLE)
    shows(page, "#says", "A person is in the way")
    page.locator("body.ringing[data-alarm=person]").wait_for()
    wait_for(lambda: 1400 in page.evaluate("beeps"))
    assert page.locator("#engage").is_disabled()
    page.locator("#language").tap()
    shows(page, "#says", "有人员挡在行进路线上")
    keep(page, "person")
    page.locator("#silence").tap()
    page.locator("body:not(.ringing)[data-alarm=person]").wait_for()
    cab.bed.cameras = dict(cab.clear)
    page.locator("body.ringing[data-alarm=stop]").wait_for()


def test_it_stops_when_the_page_that_engaged_is_lost_or_hidden_though_another_watches(cab, open_page):
    page, other = open_page(cab, PHONE), open_page(cab, PHONE)
    engage(page, cab.bed)
    page.context.set_offline(True)
    assert_stops(cab, Cause.CAB_LOST)
    shows(page, "#stale", "No live data")
    assert_stop_is_on_top(page, PHONE)
    keep(page, "lost")
    shows(other, "#says", "The page that engaged was lost")
    page.context.set_offline(False)
    page.locator("#stale").wait_for(state="hidden")
    assert not cab.bed.status.state.may_move
    engage(other, cab.bed)
    other.evaluate("Object.defineProperty(document, 'hidden', {value: true})")
    assert_stops(cab, Cause.CAB_LOST)


def test_a_device_sees_nothing_until_it_is_paired_and_then_stays_paired(cab, open_page):
    page = open_page(cab, PHONE, paired=False)
    shows(page, "#stale", "not paired")
    keep(page, "unpaired")
    link = (cab.folder / "pairing.txt").read_text().split()[-1]
    page.goto(link)
    shows(page, "#state", "Standby")
    assert cab.secret not in page.url
    page.reload()
    shows(page, "#state", "Standby")


def test_an_unknown_cause_the_assisted_mode_and_the_next_pass_show(cab, open_page):
    """The answers are the machine's, with those things put in."""
    way = asdict(Way(ahead_m=-3, left_m=4, heading_rad=3.1, across_m=-0.6))
    news = {"state": "stopped", "cause": "hitch", "reason": "the <b>hitch</b> is up", "age_s": 0}
    news["progress"] = {"phase": "seek", "pass_number": 2, "next_pass": way}
    status, facts = ask(cab, "GET", "status")[1] | news, ask(cab, "GET", "machine")[1] | {"driver_brakes": True}
    page = open_page(cab, PHONE)
    page.route("**/api/status*", lambda route: route.fulfill(json=status))
    page.route("**/api/machine*", lambda route: route.fulfill(json=facts))
    page.reload()
    shows(page, "#says", "Another cause (hitch)")
    shows(page, "#detail", news["reason"])
    shows(page, "#advice", "Look around the machine")
    shows(page, "#assisted", "You keep speed and brakes")
    shows(page, "#order", "Take the wheel and brake")
    shows(page, "#pass", "Next: pass 2, 5.0 m away, on the left")
    assert (page.inner_text("#off-line"), page.locator("#lamps .lit").count()) == ("◀ 60 cm", 3)
    keep(page, "assisted")


def test_a_field_named_like_a_script_is_started_shown_as_text_and_exported(cab, open_page):
    page = open_page(cab)
    page.locator("[data-view=field]").tap()
    page.locator("#new-name").fill(HOSTILE)
    page.locator("#new-field button").tap()
    shows(page, "#field-name", HOSTILE)
    shows(page, "#fields [aria-pressed=true]", HOSTILE)
    assert {path.name for path in cab.folder.glob("*.sqlite")} == {"field-north.sqlite", f"field-{HOSTILE}.sqlite"}
    page.locator("#show-report").tap()
    shows(page, "#report", "Worked, ha")
    with page.expect_download() as saved:
        page.get_by_text("CSV").tap()
    assert "x_m" in saved.value.path().read_text().splitlines()[0]
    keep(page, "field")
    page.get_by_role("button", name="north").tap()
    shows(page, "#field-name", "north")
    assert [ask(cab, "POST", f"field?name={quote(name)}")[0] for name in ("../up", "", "x" * 61)] == [400] * 3


def test_the_set_up_view_has_the_doctors_findings_and_what_the_cameras_cover(cab, open_page):
    page = open_page(cab)
    page.locator("[data-view=setup]").tap()
    page.locator("#check").tap()
    shows(page, "#findings .ok", "front camera")
    shows(page, "#nodes", "gate")
    page.locator("#show-code").tap()
    wait_for(lambda: page.evaluate("cover.naturalWidth && code.naturalWidth"))
    keep(page, "setup")


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Authorization": ""}, 401),
        ({"Authorization": "Bearer wrong\xe9"}, 401),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec_Fetch_Site": "same-site"}, 403),
        ({"Host": "other.example"}, 403),
        ({"Host": "other.example", "Origin": "http://other.example"}, 403),
    ],
)
def test_other_origins_other_hosts_and_unpaired_devices_are_refused(cab, headers, status):
    assert [ask(cab, *each, **headers)[0] for each in (("POST", "engage"), ("GET", "status"))] == [status] * 2
    assert not cab.bed.status.state.may_move


def test_an_engage_that_was_held_up_or_overtaken_by_a_stop_is_refused(cab):
    seen_s = ask(cab, "GET", "status")[1]["seen_s"]
    assert ask(cab, "POST", f"engage?seen_s={seen_s - 2 * LEASE_S}")[0] == 409
    ask(cab, "POST", "stop")
    assert ask(cab, "POST", f"engage?seen_s={seen_s}")[0] == 409
    assert ask(cab, "GET", "engage")[0] == 405
    assert not cab.bed.status.state.may_move


def test_pictures_are_encoded_only_while_someone_watches(cab):
    def listeners():
        return cab.bed.node.count_subscribers(cab.bed.node.resolve_topic_name("road/preview"))

    assert wait_for(lambda: ask(cab, "GET", "pictures/0")[1]).startswith(b"\xff\xd8")
    wait_for(listeners)
    wait_for(lambda: not listeners())


def test_a_program_that_engages_must_keep_asking_and_a_flood_does_not_stop_the_machine(cab):
    wait_for(lambda: ask(cab, "POST", "engage")[0] == 200)
    end_s, answers = time.monotonic() + 1.25 * LEASE_S, []

    def flood():
        while time.monotonic() < end_s:
            answers.append(ask(cab, "GET", "status")[0])

    callers = [threading.Thread(target=flood) for _ in range(4)]
    for act in (threading.Thread.start, threading.Thread.join):
        list(map(act, callers))
    assert (set(answers), cab.bed.status.state.may_move) == ({200}, True)
    assert_stops(cab, Cause.CAB_LOST)


def test_it_stops_when_the_cab_hangs_or_dies_and_a_port_in_use_is_waited_for(cab):
    bed = cab.bed
    for number in (signal.SIGSTOP, signal.SIGKILL):
        wait_for(lambda: ask(cab, "POST", "engage")[0] == 200)
        wait_for(lambda: ask(cab, "GET", "status")[1]["holds"])
        ask(cab, "GET", "pictures/0")
        bed.processes["cab"].send_signal(number)
        assert_stops(cab, Cause.CAB_LOST)
        wait_for(lambda: bed.status.refusal is None)
        bed.processes["cab"].send_signal(signal.SIGCONT)
    with socket.create_server((cab.host, cab.port)):
        before = bed.node.count_publishers(beats := bed.node.resolve_topic_name("cab/heartbeat"))
        bed.restart("cab")
        wait_for(lambda: bed.node.count_publishers(beats) > before)
        time.sleep(0.5)
    wait_for(lambda: is_listening(cab.host, cab.port))
    wait_for(lambda: ask(cab, "GET", "status")[1]["cause"] == "cab_lost")
