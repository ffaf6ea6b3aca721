import os

import pytest

from fieldbot_core.config import as_parameters, load_settings, save_settings
from fieldbot_core.errors import InputError
from fieldbot_core.schema import fields, parse_assignments
from fieldbot_core.settings import Settings
from fieldbot_machine.ros.dds import profile_environment

from support import FRONT_MOUNT, ROOT, settings


def from_text(tmp_path, text, overrides=None):
    (tmp_path / "c.yaml").write_bytes(text.encode())
    return load_settings(tmp_path / "c.yaml", overrides)


@pytest.mark.parametrize(
    "text",
    [
        "lane:\n  row_spacing_m: 1\n",
        "lane.row_spacing_m: 1.0\n",
        "\ufefflane:\r\n  row_spacing_m: 1e0\r\ngate:\r\n",
        "/**:\n  ros__parameters:\n    lane: {row_spacing_m: 1}\n",
    ],
)
def test_a_setting_reads_the_same_however_it_is_written(tmp_path, text):
    assert from_text(tmp_path, text) == settings(parse_assignments(["lane.row_spacing_m=1"]))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("lane: {row_spacing: 1}", "did you mean lane.row_spacing_m"),
        ("steerin: {speed_m_s: 1}", "did you mean steering.speed_m_s"),
        ("lane: {row_spacing_m: 76}", "lane.row_spacing_m is 76"),
        ("lane:\n  row_spacing_m: 0,76", "lane.row_spacing_m is '0,76'"),
        ("steering: {speed_m_s: .nan}", "finite"),
        ("front: {mount: {height_m: 1}}", "front.mount.pitch_deg is missing"),
        ("gate: {rate_hz: 10}\ngate: {stamped: false}", "duplicate key"),
        ("- 1", "name: value"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        from_text(tmp_path, text)


def test_an_override_changes_one_value_of_a_section(tmp_path):
    mount = from_text(
        tmp_path, "front: {mount: {height_m: 1, pitch_deg: 20}}", {"front.mount.pitch_deg": "25"}
    ).front.mount
    assert (mount.height_m, mount.pitch_deg) == (1, 25)


def test_paths_count_from_the_config_file(tmp_path):
    loaded = from_text(tmp_path, "front: {calibration: camera.yaml}\nroad: {model: road}")
    assert (loaded.front.calibration, loaded.road.model) == (str(tmp_path / "camera.yaml"), "road")


def test_saved_settings_and_ros_parameters_load_back_the_same(tmp_path):
    original = settings(FRONT_MOUNT | {"gate.stamped": False, "pickup.map_folder": "/maps/田 1"})
    save_settings(original, tmp_path / "c.yaml")
    assert load_settings(tmp_path / "c.yaml") == original == settings(as_parameters(original))


@pytest.mark.parametrize(
    "file", sorted([*ROOT.glob("config/*.yaml"), *ROOT.glob("docs/drives/[!d]*.yaml")]), ids=os.path.basename
)
def test_the_shipped_configs_load(file):
    assert load_settings(file) != Settings()


def test_the_reference_lists_every_setting_as_the_schema_has_it(fieldbot):
    table = fieldbot("settings")
    assert table in (ROOT / "docs" / "settings.md").read_text(encoding="utf-8")
    assert all(field.description for _, field in fields(Settings))


def test_the_dds_profile_yields_to_the_users_and_keeps_their_confinement():
    assert profile_environment({"FASTRTPS_DEFAULT_PROFILES_FILE": "mine.xml"}) == {}
    assert profile_environment({})["FASTRTPS_DEFAULT_PROFILES_FILE"].endswith("fastdds.xml")
    assert profile_environment({"ROS_LOCALHOST_ONLY": "1"})["FASTRTPS_DEFAULT_PROFILES_FILE"].endswith("localhost.xml")
