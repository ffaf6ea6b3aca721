"""Whole runs with a camera that is blind or differs from its settings: simulated ones, and the two real drives."""

import json
from xml.etree import ElementTree

import pytest

from fieldbot_core.causes import Reason
from fieldbot_core.flaw_settings import FlawSettings
from fieldbot_core.jobs import Job
from fieldbot_core.values import Frame, Picture
from fieldbot_machine.graph import Surroundings
from fieldbot_machine.stages.view import ViewStage
from fieldbot_machine.values import Capture
from fieldbot_sim.veils import Veils
from fieldbot_tools.recordings.opening import open_recording, replayed_events
from fieldbot_tools.simulation import simulate

from support import DATA, ROOT, VEHICLE, as_options, needs_data, settings

QUICK = {"people.enabled": False, "sim.scenario": "seedlings", "steering.speed_m_s": 2, "sim.seed": 2}
SAMPLE_MOUNT = {"front.mount.x_m": 1.8, "front.mount.height_m": 1.7, "front.mount.pitch_deg": 24}
DRIVES = {"caterra": ("seq_caterra", 0.14), "maize": ("seq_maize/1.mp4", 12.0)}
"""With the speed that their pictures show, by their frame rates."""


def test_a_mirrored_camera_stops_it_before_any_plant(tmp_path):
    summary = simulate(settings(QUICK | {"sim.flaw.mirrored": True}), tmp_path / "out", brief=True)
    assert (summary["stops"][0]["cause"], summary["plants_run_over"]) == ("camera_mirrored", 0)
    assert summary["distance_m"] < 3


def test_a_covered_down_camera_reports_no_ground_as_clean(tmp_path):
    changes = {"sim.scenario": "film", "steering.enabled": False, "sim.length_m": 3}
    changes |= {"sim.flaw.camera": "down", "sim.flaw.mud_share": 1}
    summary = simulate(settings(QUICK | changes), tmp_path / "out", brief=True)
    assert (summary["film"]["area_m2"], summary["engaged_share"], summary["distance_m"] >= 3) == (0, 0, True)


def test_a_rolled_camera_is_corrected_and_the_doctor_offers_the_setting(fieldbot, tmp_path):
    chosen = settings(QUICK | {"sim.flaw.roll_deg": 3, "sim.length_m": 14})
    summary = simulate(chosen, tmp_path / "out", record=True, brief=True)
    assert (summary["stops"], summary["cross_track_p95_m"] < 0.03) == ([], True)
    assert summary["corrections"]["front"]["roll_deg"] == pytest.approx(2.7, abs=0.4)

    options = ["--json", "--plan", tmp_path / "plan.svg", *as_options(VEHICLE | SAMPLE_MOUNT)]
    findings = json.loads(fieldbot("doctor", tmp_path / "out/sensors", *options))
    (fix,) = (each["fix"] for each in findings if "settings are off" in each["text"])
    offered = {key: float(value) for key, value in (word.split("=") for word in fix.split()[1:])}
    assert offered == pytest.approx(
        SAMPLE_MOUNT | {"front.mount.y_m": 0, "front.mount.roll_deg": 3, "front.mount.yaw_deg": 0}, abs=0.5
    )
    assert any("of the stop zone's first metre is in view" in each["text"] for each in findings)
    assert "■ front camera" in ElementTree.parse(tmp_path / "plan.svg").getroot().itertext()
    assert "already exists" in fieldbot("doctor", tmp_path / "out/sensors", *options, status=2)


def first_fault(drive, change=lambda pixels: pixels, motion=True):
    source, speed_m_s = DRIVES[drive]
    chosen = settings({"view.motion": motion, "vehicle.front_m": 0.5}, ROOT / f"docs/drives/{drive}.yaml")
    stage = ViewStage([Job.usual("people")], Surroundings(chosen))
    for event in replayed_events(open_recording(DATA / "rows" / source, None, chosen), speed_m_s if motion else 1):
        if not isinstance(event, Frame):
            stage.add_pose(event, 0)
            continue
        picture = Picture(event.picture.stamp_s, change(event.picture.pixels))
        for output in stage.add_picture("front", Capture(picture.stamp_s, "", lambda: picture), 0):  # noqa: B023
            if isinstance(output, Reason):
                return output.cause.value
    return None


@needs_data
@pytest.mark.parametrize("motion", [True, False], ids=["estimated", "assumed"])
@pytest.mark.parametrize("drive", DRIVES)
def test_a_real_drive_raises_no_alarm_until_it_is_muddy_or_upside_down(drive, motion):
    def muddy(pixels):
        return Veils(FlawSettings(mud_share=0.5), pixels.shape[1::-1], 0)(pixels)

    assert first_fault(drive, motion=motion) is None
    assert first_fault(drive, muddy, motion) == "camera_dirty"
    assert not motion or first_fault(drive, lambda pixels: pixels[::-1, ::-1].copy())
