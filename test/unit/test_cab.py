"""The cab without its nodes: its words, the gate's lease, pairing and the map."""

import json
import re

import cv2
import numpy as np
import pytest

from fieldbot_core.cab_settings import CabSettings
from fieldbot_core.causes import Cause
from fieldbot_core.errors import InputError
from fieldbot_core.jobs import Job, profile_jobs
from fieldbot_core.poses import Pose
from fieldbot_core.position import Anchor
from fieldbot_core.progress import Phase
from fieldbot_core.values import Drive
from fieldbot_machine.cab.field_map import FieldMap
from fieldbot_machine.cab.heard import Heard
from fieldbot_machine.cab.machine import Machine
from fieldbot_machine.cab.pairing import addresses, code_picture, load_secret, write_codes
from fieldbot_machine.cab.trail import Trail
from fieldbot_machine.cab.worked_ground import WorkedGround
from fieldbot_machine.graph import Surroundings
from fieldbot_machine.plans import plan_profile
from fieldbot_machine.profiles import profile_graph
from fieldbot_machine.stages.navigation import NavigationStage
from fieldbot_machine.values import PictureSize
from fieldbot_nav.pickup.tool import TICK_S
from fieldbot_nav.safety.gate import NAVIGATION, SafetyGate, State
from fieldbot_nav.safety.inputs import Source
from fieldbot_sim.scenarios import simulated_settings
from fieldbot_tools.bench.exact_drive import ExactDrive

from support import FRONT, FRONT_MOUNT, ROOT, settings, true_mask

PAGE = ROOT / "fieldbot_machine/cab/page"
ENGLISH, CHINESE = (json.loads((PAGE / f"{name}.json").read_text(encoding="utf-8")) for name in ("en", "zh"))


def blanks(text):
    return set(re.findall(r"{(\w+)}", str(text)))


@pytest.mark.parametrize("cause", [cause.value for cause in Cause])
def test_every_cause_has_words_and_advice_in_both_languages(cause):
    english, chinese = ENGLISH["causes"][cause], CHINESE["causes"][cause]
    assert [bool(re.search("[a-z]{2}", text)) for text in english] == [True, True]
    assert [bool(re.search("[\u4e00-\u9fff]", text)) for text in chinese] == [True, True]


def test_both_languages_have_the_same_keys_and_blanks():
    for part in ("causes", "page", "names", "sources"):
        assert {key: blanks(text) for key, text in ENGLISH[part].items()} == {
            key: blanks(text) for key, text in CHINESE[part].items()
        }


def test_the_page_has_every_word_that_it_asks_for_and_loads_nothing_from_elsewhere():
    code = "".join(path.read_text(encoding="utf-8") for path in PAGE.iterdir() if path.suffix != ".json")
    asked = re.findall(r'(?:say\(|data-words=|data-label=)"(\w+)"', code)
    assert {*asked, *(state.value for state in State), *(f"phase_{phase.value}" for phase in Phase)} <= set(
        ENGLISH["page"]
    )
    assert set(re.findall(r"https?://[^\"]+", code)) == {"http://www.w3.org/2000/svg"}
    assert "innerHTML" not in code


def stopped_s(gate, from_s, renewed_until_s):
    for now_s in np.arange(from_s, from_s + 5, 0.1).round(1):
        gate.add_request(NAVIGATION, Drive(now_s, 1), now_s)
        if now_s <= renewed_until_s:
            gate.renew(now_s)
        if not gate.permits(now_s):
            return now_s
    return None


@pytest.fixture
def gate():
    gate = SafetyGate(settings(), [Source(NAVIGATION)])
    gate.add_request(NAVIGATION, Drive(1, 1), 1)
    return gate


def test_a_lease_runs_out_and_a_late_heartbeat_does_not_engage_again(gate):
    assert gate.engage(1, leased=True) is None
    assert stopped_s(gate, 1, renewed_until_s=3) == 4.1
    gate.renew(4.1)
    assert (gate.state, gate.reason.cause, gate.command(4.1).speed_m_s) == (State.STOPPED, Cause.CAB_LOST, 0)
    assert gate.engage(4.1) is None
    assert stopped_s(gate, 4.1, renewed_until_s=5) is None


def test_the_service_does_not_lift_the_lease_of_a_machine_that_is_engaged(gate):
    assert (gate.engage(1, leased=True), gate.engage(1)) == (None, None)
    assert stopped_s(gate, 1, renewed_until_s=0) == 2.1


def test_the_cab_is_an_optional_process_and_no_stage():
    chosen = settings({"cab.enabled": True})
    assert [name for name, process in plan_profile("tractor", chosen).nodes.items() if process.optional] == ["cab"]
    assert "cab" not in [wiring.name for wiring in profile_graph("tractor", chosen)]


def test_only_the_default_address_goes_without_pairing():
    assert addresses(CabSettings()) == ["http://127.0.0.1:8470/"]
    hosts = ("127.0.0.1", "::1", "0.0.0.0", "::", "192.0.2.1", "tractor.local")
    assert [CabSettings(host=host).needs_pairing for host in hosts] == [False, False, True, True, True, True]


def test_the_secret_lasts_is_private_and_is_in_the_qr_code(tmp_path):
    cab = CabSettings(host="127.0.0.2", folder=str(tmp_path / "cab"))
    secret = load_secret(cab)
    assert load_secret(cab) == secret != load_secret(CabSettings(folder=str(tmp_path)))
    assert {path.stat().st_mode & 0o777 for path in (write_codes(cab, secret), tmp_path / "cab/secret")} == {0o600}
    picture = cv2.imdecode(np.frombuffer(code_picture(*addresses(cab), "s" * 32), np.uint8), cv2.IMREAD_GRAYSCALE)
    assert cv2.QRCodeDetector().detectAndDecode(picture)[0] == f"http://127.0.0.2:8470/#{'s' * 32}"
    (tmp_path / "cab/secret").write_bytes(f"\ufeff{secret}\r\n".encode())
    assert load_secret(cab) == secret
    (tmp_path / "cab/secret").write_text("")
    with pytest.raises(InputError, match="delete it"):
        load_secret(cab)


def test_hectares_count_ground_once_and_only_while_working():
    trail, ground = Trail(2.0), WorkedGround()
    for y_m, is_working in ((0, True), (1, True), (10, False)):
        for x_m in np.arange(0, 120.1, 0.25):
            trail.add_pose(Pose(0, x_m, y_m), is_working, None)
    ground.add(trail.quadrilaterals(0))
    assert ground.hectares == pytest.approx(120 * 3 / 10_000)
    version = ground.version
    ground.add(np.array([[[10, 10], [11, 10], [10, 11], [11, 11]]]))
    assert list(ground.since(version)) == ["(0, 0)"]


def test_the_trail_moves_into_the_map_with_the_first_anchor():
    trail = Trail(2.0)
    for x_m, anchor in ((0, None), (1, None), (2, Anchor(0, Pose(0, 100, 0), 44, 86, 0.02, 0.01))):
        trail.add_pose(Pose(0, x_m), True, anchor)
    assert trail.quadrilaterals(0)[..., 0].tolist() == [[100, 100, 101, 101], [101, 101, 102, 102]]


def test_the_map_agrees_with_the_report_and_shows_earlier_shifts_only_with_gnss(tmp_path, fieldbot):
    chosen, file = simulated_settings(settings()), tmp_path / "field-north.sqlite"
    anchors = [Anchor(0, Pose(0, 0, north_m), 44, 86, 0.02, 0.001) for north_m in (0, 5)]
    for anchor in anchors:
        drive = ExactDrive(chosen, np.array([[4.0, 0.1], [6.0, -0.2]]), file)
        drive.picker.log.add_anchor(anchor)
        for _ in range(round(6 / TICK_S)):
            drive.step(2.0)
        drive.picker.close()

    def shown(anchor):
        heard = Heard(machine := Machine("film_recovery", (Job.usual("film"),), Surroundings(chosen)))
        heard.add_report("pickup", 0, "", {"map_file": str(file)})
        heard.anchor = anchor
        return FieldMap(machine, heard).since("", 0) | {"field": heard.field}

    for anchor, words, scraps in ((anchors[1], [], 4), (None, ["--shift", 2], 2)):
        page, report = shown(anchor), json.loads(fieldbot("report", file, "--json", *words))
        assert page["worked_ha"] == pytest.approx(report["worked_ha"], abs=1e-4)
        assert (page["field"], page["scraps"], page["picks"], page["worked_ha"] > 0) == ("north", scraps, scraps, True)
    places = np.array(shown(anchors[1])["picked"])
    assert places[np.argsort(places[:, 1])] == pytest.approx(
        np.array([[6, -0.2], [4, 0.1], [6, 4.8], [4, 5.1]]), abs=0.03
    )


def test_navigation_holds_the_machine_while_the_chosen_fields_passes_cannot_be_read(tmp_path):
    turning = {"field.turns": "driver", "field.headland_m": 10, "field.passes": 4, "pickup.map_folder": str(tmp_path)}
    stage = NavigationStage(Job.usual("road"), Surroundings(settings(FRONT_MOUNT | turning | {"front.hfov_deg": 70})))
    stage.add_size(Job.usual("road"), PictureSize(FRONT.lens.size), 0)
    stage.add_pose(Pose(1), 1)
    (tmp_path / "torn.passes.json").write_text("{")
    stage.open_field("torn", 1)
    (reason,) = stage.add_mask(true_mask(Pose(1)), 1)
    assert "torn.passes.json" in reason.details["error"]
    stage.open_field("south", 1)
    assert (stage.report(1)["field"], len(stage.add_mask(true_mask(Pose(1)), 1))) == ("south", 3)


@pytest.mark.parametrize(
    ("changes", "driver_brakes"),
    [
        ({}, False),
        ({"steering.enabled": False}, True),
        ({"base.driver": "agopengps", "base.address": "127.0.0.1:9"}, True),
    ],
)
def test_the_page_is_told_where_only_the_driver_brakes(changes, driver_brakes):
    chosen = settings(changes)
    machine = Machine("film_recovery", profile_jobs("film_recovery", chosen), Surroundings(chosen))
    assert machine.described()["driver_brakes"] is driver_brakes
